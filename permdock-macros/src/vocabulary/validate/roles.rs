//! Checks roles and plans, and the marks on actions that name a role.

use syn::Ident;
use syn::ext::IdentExt;

use super::namespace::{Namespace, closures, resolve};
use crate::common::cfg::Cfg;
use crate::common::errors::Errors;
use crate::common::field::Field;
use crate::vocabulary::model::{Action, Kind, Principal, Role, Vocabulary};

pub fn roles(vocabulary: &mut Vocabulary, errors: &mut Errors) {
    // Roles come first, so that a position among them is also one in the shared table.
    vocabulary.roles.sort_by_key(|role| role.kind == Kind::Plan);
    let (mut roles, mut plans) = (Namespace::new("role"), Namespace::new("plan"));
    vocabulary.roles.retain(|role| {
        let namespace = if role.kind == Kind::Plan { &mut plans } else { &mut roles };
        namespace.claim(&role.declared, &Cfg::default(), errors)
    });
    if let Some(role) = vocabulary.roles.get(usize::from(u16::MAX)) {
        errors.add(&role.declared.ident, "a vocabulary has at most 65535 roles and plans");
    }
    inherit(&mut vocabulary.roles, errors);
    if let Some(principal) = vocabulary.principal.as_ref().filter(|principal| principal.complete) {
        check_principal(principal, &vocabulary.roles, errors);
    }
}

fn check_principal(principal: &Principal, roles: &[Role], errors: &mut Errors) {
    if principal.id.is_none() {
        errors.add(&principal.ty, "the principal needs `id: <field>`");
    }
    for (kind, field) in principal.role_fields() {
        if kind == Kind::Global && field.is_some_and(Field::is_none) {
            let message = "no membership gives a global role; name the field that holds them, \
                           or remove `global_roles`";
            errors.add(field, message);
        } else if field.is_none() && roles.iter().any(|role| role.kind == kind) {
            let key = kind.key();
            let or_none = if kind == Kind::Global {
                String::new()
            } else {
                format!(", or `{key}: none` if only memberships give them")
            };
            errors.add(
                &principal.ty,
                format!(
                    "nobody could hold the `{key}`; add `{key}: <field>` to the principal{or_none}"
                ),
            );
        }
    }
    let roles = principal.roles.as_ref().filter(|field| !field.is_none()).map(Field::label);
    for (what, field) in [("global roles", &principal.global_roles), ("plans", &principal.plans)] {
        if field.is_some() && field.as_ref().map(Field::label) == roles {
            let message =
                format!("{what} need a field of their own, or any tenant could hand them out");
            errors.add(field, message);
        }
    }
}

/// The position of the role, or else the plan, of this name.
fn position(name: &Ident, kind: Kind, roles: &[Role], errors: &mut Errors) -> Option<usize> {
    let first_plan = roles.partition_point(|role| role.kind != Kind::Plan);
    let range = if kind == Kind::Plan { first_plan..roles.len() } else { 0..first_plan };
    let known = roles[range.clone()].iter().map(|role| &role.declared);
    resolve(name, kind.noun(), known, errors).map(|found| range.start + found)
}

/// Fills in what each role holds.
fn inherit(roles: &mut [Role], errors: &mut Errors) {
    let mut parents = Vec::new();
    for role in roles.iter() {
        let known = role.parents.iter().filter_map(|parent| {
            let position = position(parent, role.kind, roles, errors)?;
            if roles[position].kind == Kind::Global && role.kind != Kind::Global {
                errors.add(parent, format!("a tenant's role cannot inherit the global role `{parent}`, or any tenant could hand it out"));
            }
            Some((position, parent.clone()))
        });
        parents.push(known.collect());
    }
    let names: Vec<String> =
        roles.iter().map(|role| role.declared.ident.unraw().to_string()).collect();
    let what =
        |at: usize| if roles[at].kind == Kind::Plan { "plans inherit" } else { "roles inherit" };
    let closures = closures(&parents, &names, what, errors);
    for (role, holds) in roles.iter_mut().zip(closures) {
        role.holds = holds;
    }
}

pub fn marks(vocabulary: &mut Vocabulary, errors: &mut Errors) {
    let roles = &vocabulary.roles;
    let multi_tenant =
        vocabulary.principal.as_ref().is_none_or(|principal| principal.tenant.is_some());
    let is_tenants = |role: &Ident, errors: &mut Errors| {
        let found = position(role, Kind::Tenant, roles, errors);
        let is_global = found.is_some_and(|found| roles[found].kind == Kind::Global);
        if is_global {
            errors.add(
                role,
                "a global role cannot be handed out within a tenant; name one from `roles`",
            );
        }
        found.is_some() && !is_global
    };
    for action in vocabulary.resources.iter_mut().flat_map(|resource| &mut resource.actions) {
        action.assignable_as.take_if(|role| !is_tenants(role, errors));
        let Action { declared, on_row, input, elevation, .. } = action;
        let attributes = &declared.attributes;
        let Some(mark) = attributes.find("activates").or(attributes.find("support")) else {
            continue;
        };
        if *on_row {
            errors.add(&declared.ident, "an activation takes no row; list it under `collection`");
        } else if let Some(input) = input {
            errors.add(
                input,
                "an activation's input is always `Activation`; write the action without one",
            );
        } else if mark.path().is_ident("support") && !multi_tenant {
            errors.add(mark, "support access needs a tenant to consent to it; add `tenant: <field>` to the principal");
        }
        if let Some(read_only) = attributes.find("read_only") {
            errors.add(read_only, "an activation hands out a role, which a read-only caller must not get; remove `#[read_only]`");
        }
        input.get_or_insert_with(|| syn::parse_quote!(__permdock::Activation));
        elevation.take_if(|terms| !is_tenants(&terms.role, errors));
    }
}
