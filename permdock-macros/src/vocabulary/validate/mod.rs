//! Finds the mistakes in a vocabulary, and removes what would make the expansion fail again.

mod namespace;
mod relations;
mod roles;

use syn::ext::IdentExt;

use self::namespace::Namespace;
use super::model::{Action, Principal, Relation, Resource, Vocabulary};
use crate::common::cfg::Cfg;
use crate::common::errors::{Errors, Names};

pub fn vocabulary(vocabulary: &mut Vocabulary, errors: &mut Errors) {
    roles::roles(vocabulary, errors);
    merge_repeated_resources(&mut vocabulary.resources, errors);
    let mut wire_names = Names::default();
    for resource in &mut vocabulary.resources {
        check_actions(resource, &mut wire_names, errors);
        check_row(resource, errors);
        check_tenants(resource, vocabulary.principal.as_ref(), errors);
    }
    roles::marks(vocabulary, errors);
    relations::relations(&mut vocabulary.resources, errors);
}

/// Keeps a repeated resource's actions and relations, so that the rules which name them still resolve.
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
            for relation in resource.relations {
                let same = |known: &Relation| known.declared.ident == relation.declared.ident;
                if !first.relations.iter().any(same) {
                    let (fields, siblings, through) = Default::default();
                    first.relations.push(Relation { fields, siblings, through, ..relation });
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
    for Relation { declared, .. } in &resource.relations {
        if resource.has_target(&declared.ident) {
            errors.add(
                &declared.ident,
                "an action of this resource, or its wildcard, has this name; rename the relation",
            );
        }
    }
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
        if resource.id.is_empty() && resource.complete {
            errors.add(row, "a row type needs `id: <field>`, which approvals are bound to");
        }
        return;
    }
    let mut fields = vec![
        resource.id.drain(..).next(),
        resource.tenant.take(),
        resource.team.take(),
        resource.version.take(),
    ];
    fields.extend(resource.links.iter_mut().map(|link| link.field.take()));
    fields.extend(
        resource.relations.iter_mut().flat_map(|relation| relation.fields.drain(..)).map(Some),
    );
    if fields.iter().any(Option::is_some) || resource.actions.iter().any(|action| action.on_row) {
        let message = format!(
            "`actions` and fields of the row need a row type, as in `{ident}: MyRow {{ … }}`; \
             actions without a row go under `collection`"
        );
        errors.add(ident, message);
    } else if let Some(mark) = resource.declared.attributes.find("hidden") {
        let message = "`#[hidden]` makes a denied row look missing, and this resource has no \
                       rows; remove it";
        errors.add(mark, message);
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
    let inputs = inputs.filter(|field| !field.is_none());
    for field in own.into_iter().chain(inputs) {
        // One missing key is one mistake, however many resources reveal it.
        if principal.is_some_and(|principal| principal.complete) && errors.first_time("tenant") {
            let message = "this is scoped to a tenant, but the principal has none; add \
                           `tenant: <field>` to the principal, or remove this `tenant`";
            errors.add(field, message);
        }
    }
}
