//! Finds the mistakes in a vocabulary, and removes what would make the expansion fail again.

use std::collections::HashMap;

use syn::ext::IdentExt;

use super::model::{Action, Declared, Principal, Resource, Role, Vocabulary};
use crate::attributes::Cfg;
use crate::errors::{Errors, Names, nearest};

pub fn vocabulary(vocabulary: &mut Vocabulary, errors: &mut Errors) {
    let mut namespace = Namespace::new("role");
    vocabulary.roles.retain(|role| namespace.claim(&role.declared, &Cfg::default(), errors));
    if let Some(role) = vocabulary.roles.get(usize::from(u16::MAX)) {
        errors.add(&role.declared.ident, "a vocabulary has at most 65535 roles");
    }
    inherit(&mut vocabulary.roles, errors);
    if let Some(principal) = vocabulary.principal.as_ref().filter(|principal| principal.complete) {
        check_principal(principal, &vocabulary.roles, errors);
    }

    merge_repeated_resources(&mut vocabulary.resources, errors);
    let mut wire_names = Names::default();
    for resource in &mut vocabulary.resources {
        check_actions(resource, &mut wire_names, errors);
        check_row(resource, errors);
        check_tenants(resource, vocabulary.principal.as_ref(), errors);
    }
}

/// The Rust names and the wire names of one kind of declaration.
struct Namespace {
    kind: &'static str,
    idents: Names,
    wire_names: Names,
}

impl Namespace {
    fn new(kind: &'static str) -> Self {
        Self { kind, idents: Names::default(), wire_names: Names::default() }
    }

    /// Returns false if the Rust name is taken.
    fn claim(&mut self, declared: &Declared, within: &Cfg, errors: &mut Errors) -> bool {
        let (kind, ident, wire) = (self.kind, declared.ident.unraw(), declared.wire_name());
        let cfg = within.and(&declared.attributes.cfg);
        let repeated = format!("the {kind} `{ident}` is declared twice; remove or rename one");
        if !self.idents.claim(&ident.to_string(), &cfg, &declared.ident, repeated, errors) {
            return false;
        }
        // The characters of an OAuth scope (RFC 6749), which are also safe in a header.
        let fits_scope = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
        if wire.is_empty() || !wire.bytes().all(fits_scope) {
            let message = "a wire name is printable ASCII without spaces, quotes or backslashes; \
                           set one with `#[name = \"…\"]`";
            errors.add(declared.wire_source(), message);
        }
        let taken = format!(
            "another {kind} already has the wire name `{wire}`; give one its own with `#[name = \"…\"]`"
        );
        self.wire_names.claim(&wire, &cfg, declared.wire_source(), taken, errors);
        true
    }
}

fn check_principal(principal: &Principal, roles: &[Role], errors: &mut Errors) {
    if principal.id.is_none() {
        errors.add(&principal.ty, "the principal needs `id: <field>`");
    }
    for (global, field, key) in
        [(false, &principal.roles, "roles"), (true, &principal.global_roles, "global_roles")]
    {
        if field.is_none() && roles.iter().any(|role| role.global == global) {
            let message =
                format!("nobody could hold the `{key}`; add `{key}: <field>` to the principal");
            errors.add(&principal.ty, message);
        }
    }
    if let (Some(roles), Some(global)) = (&principal.roles, &principal.global_roles)
        && roles.label() == global.label()
    {
        errors.add(
            global,
            "global roles need a field of their own, or any tenant could hand them out",
        );
    }
}

/// Fills in what each role holds.
fn inherit(roles: &mut [Role], errors: &mut Errors) {
    let names: Vec<String> =
        roles.iter().map(|role| role.declared.ident.unraw().to_string()).collect();
    let positions: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let mut parents: Vec<Vec<(usize, syn::Ident)>> = Vec::new();
    for role in roles.iter() {
        let known = role.parents.iter().filter_map(|parent| {
            let name = parent.unraw().to_string();
            let Some(&position) = positions.get(name.as_str()) else {
                let advice = nearest(&name, names.iter().map(String::as_str))
                    .map_or("declare it in `roles`".to_owned(), |meant| format!("did you mean `{meant}`?"));
                errors.add(parent, format!("unknown role `{name}`; {advice}"));
                return None;
            };
            if roles[position].global && !role.global {
                let message = format!(
                    "a tenant's role cannot inherit the global role `{name}`, or any tenant could hand it out"
                );
                errors.add(parent, message);
            }
            Some((position, parent.clone()))
        });
        parents.push(known.collect());
    }

    // Depth first with a stack of our own, so that a long chain cannot overflow the compiler's.
    let words = roles.len().div_ceil(64);
    for root in 0..roles.len() {
        let mut path = vec![(root, 0)];
        while let Some((role, next)) = path.pop() {
            if !roles[role].holds.is_empty() {
                continue;
            }
            if let Some((parent, written)) = parents[role].get(next) {
                path.push((role, next + 1));
                match path.iter().position(|(ancestor, _)| ancestor == parent) {
                    Some(start) => {
                        let cycle = path[start..].iter().map(|&(role, _)| names[role].as_str());
                        let cycle =
                            cycle.chain([names[*parent].as_str()]).collect::<Vec<_>>().join(" -> ");
                        errors.add(
                            written,
                            format!("roles inherit in a cycle: {cycle}; remove one link"),
                        );
                    }
                    None => path.push((*parent, 0)),
                }
                continue;
            }
            let mut holds = vec![0; words];
            holds[role / 64] |= 1 << (role % 64);
            for (parent, _) in &parents[role] {
                holds.iter_mut().zip(&roles[*parent].holds).for_each(|(own, held)| *own |= held);
            }
            roles[role].holds = holds;
        }
    }
}

/// Keeps a repeated resource's actions, so that the rules which name them still resolve.
fn merge_repeated_resources(resources: &mut Vec<Resource>, errors: &mut Errors) {
    let mut namespace = Namespace::new("resource");
    for resource in std::mem::take(resources) {
        if namespace.claim(&resource.declared, &Cfg::default(), errors) {
            resources.push(resource);
        } else if let Some(first) = resources
            .iter_mut()
            .find(|first| first.declared.ident.unraw() == resource.declared.ident.unraw())
        {
            for action in resource.actions {
                let same = |known: &Action| known.declared.ident == action.declared.ident;
                if !first.actions.iter().any(same) && (first.row.is_some() || !action.on_row) {
                    first.actions.push(action);
                }
            }
        }
    }
}

fn check_actions(resource: &mut Resource, wire_names: &mut Names, errors: &mut Errors) {
    let mut namespace = Namespace::new("action");
    let (name, within) = (resource.declared.wire_name(), &resource.declared.attributes.cfg);
    resource.actions.retain(|Action { declared, .. }| {
        if declared.ident.unraw() == "All" {
            errors.add(
                &declared.ident,
                "`All` is the resource's wildcard; give the action another name",
            );
            return false;
        }
        namespace.claim(declared, within, errors)
    });
    // Distinct names can still join into one key or scope, as `a.b` + `c` and `a` + `b.c` do.
    for Action { declared, .. } in &resource.actions {
        let action = declared.wire_name();
        let joined = format!("{name}.{action}").replace(':', ".");
        if joined.matches('.').count() > 1 && errors.count() == 0 {
            let message = format!(
                "another permission already has the key or scope `{name}.{action}`; rename one"
            );
            let cfg = within.and(&declared.attributes.cfg);
            wire_names.claim(&joined, &cfg, declared.wire_source(), message, errors);
        }
    }
}

fn check_row(resource: &mut Resource, errors: &mut Errors) {
    let ident = &resource.declared.ident;
    if let Some(row) = &resource.row {
        if resource.id.is_none() && resource.complete {
            errors.add(row, "a row type needs `id: <field>`, which approvals are bound to");
        }
        return;
    }
    let fields = [resource.id.take(), resource.tenant.take(), resource.version.take()];
    if fields.iter().any(Option::is_some) || resource.actions.iter().any(|action| action.on_row) {
        let message = format!(
            "`actions`, `id`, `tenant` and `version` need a row type, as in `{ident}: MyRow {{ … }}`; \
             actions without a row go under `collection`"
        );
        errors.add(ident, message);
    }
}

fn check_tenants(resource: &mut Resource, principal: Option<&Principal>, errors: &mut Errors) {
    if principal.is_some_and(|principal| principal.tenant.is_some()) {
        if let Some(row) =
            resource.row.as_ref().filter(|_| resource.tenant.is_none() && resource.complete)
        {
            let message = "the principal has a tenant, so every row type must say whose it is; add \
                           `tenant: <field>`, or `tenant: none` if all tenants share these rows";
            errors.add(row, message);
        }
        return;
    }
    let own = resource.tenant_field().cloned();
    resource.tenant = None;
    let inputs = resource.actions.iter_mut().filter_map(|action| action.input_tenant.take());
    for field in own.into_iter().chain(inputs) {
        // One missing key is one mistake, however many resources reveal it.
        if principal.is_some_and(|principal| principal.complete) && errors.first_time("tenant") {
            let message = "this is scoped to a tenant, but the principal has none; add \
                           `tenant: <field>` to the principal, or remove this `tenant`";
            errors.add(field, message);
        }
    }
}
