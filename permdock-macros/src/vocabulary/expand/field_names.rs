//! Emits the names of the fields that the vocabulary reads, for the catalog.

use proc_macro2::TokenStream;
use quote::quote;

use crate::common::field::Field;
use crate::vocabulary::model::{Action, Principal, Resource};

pub fn of_principal(principal: &Principal) -> Option<TokenStream> {
    // The display name affects no decision, so the catalog leaves it out.
    let Principal { ty: _, id, name: _, issuer, tenant, roles, global_roles, plans, complete: _ } =
        principal;
    let names = [("id", id), ("issuer", issuer), ("tenant", tenant)];
    let claims = [("roles", roles), ("global_roles", global_roles), ("plans", plans)];
    constant(stated(names).chain(stated(claims)))
}

pub fn of_row(resource: &Resource) -> Option<TokenStream> {
    let Resource { id, tenant, team, version, relations, links, .. } = resource;
    let relations = relations.iter().flat_map(|relation| {
        let meaning = format!("relation {}", relation.declared.wire_name());
        relation.fields.iter().map(move |field| (meaning.clone(), field))
    });
    let links = links.iter().filter_map(|link| {
        Some((format!("link {}", link.declared.wire_name()), link.field.as_ref()?))
    });
    // A composite id's second field has the meaning `id2`, and so on.
    let id = id.iter().zip(1..).map(|(field, nth)| match nth {
        1 => ("id".to_owned(), field),
        _ => (format!("id{nth}"), field),
    });
    let own = stated([("tenant", tenant), ("team", team), ("version", version)]);
    constant(id.chain(own).chain(relations).chain(links))
}

pub fn of_input(action: &Action) -> Option<TokenStream> {
    // `none` turns a check off, so the catalog must show it.
    let fields = [("tenant", &action.input_tenant), ("team", &action.input_team)];
    constant(
        fields
            .into_iter()
            .filter_map(|(meaning, field)| Some((meaning.to_owned(), field.as_ref()?))),
    )
}

fn stated<'a, const N: usize>(
    fields: [(&'static str, &'a Option<Field>); N],
) -> impl Iterator<Item = (String, &'a Field)> {
    fields.into_iter().filter_map(|(meaning, field)| {
        Some((meaning.to_owned(), field.as_ref().filter(|field| !field.is_none())?))
    })
}

fn constant<'a>(fields: impl Iterator<Item = (String, &'a Field)>) -> Option<TokenStream> {
    let label =
        |field: &Field| if field.is_none() { "(unchecked)".to_owned() } else { field.label() };
    let (meanings, labels): (Vec<_>, Vec<_>) =
        fields.map(|(meaning, field)| (meaning, label(field))).unzip();
    (!meanings.is_empty()).then(|| {
        quote!(const FIELDS: &'static [(&'static str, &'static str)] = &[#((#meanings, #labels)),*];)
    })
}
