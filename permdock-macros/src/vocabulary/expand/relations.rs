//! Emits a resource's relations and links.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::shared::{optional_name, present};
use crate::common::spans::located;
use crate::vocabulary::model::{Link, Relation, Resource, Vocabulary};

/// Declares each relation as a constant, not as a type, so that using one as a permission gives a
/// single error.
pub fn declarations(resource: &Resource) -> Option<TokenStream> {
    let idents = resource.relations.iter().map(|relation| type_of(&relation.declared.ident));
    // Skip a relation that has an action's name. That was reported, and the action's type serves
    // for both.
    let free = resource.relations.iter().filter(|one| !resource.has_target(&one.declared.ident));
    let values = free.map(|Relation { declared, .. }| {
        let (ident, ty) = (&declared.ident, type_of(&declared.ident));
        let docs =
            declared.attributes.docs_or(&format!("The relation `{}`.", declared.wire_name()));
        quote! {
            #docs
            #[allow(non_upper_case_globals)]
            pub const #ident: __relations::#ty = __relations::#ty;
        }
    });
    (!resource.relations.is_empty()).then(|| {
        quote! {
            #(#values)*
            #[doc(hidden)]
            pub mod __relations {
                #(
                    #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
                    pub struct #idents;
                )*
            }
        }
    })
}

/// The name of a relation's type. It differs from the relation's, or the compiler would suggest
/// importing the type.
fn type_of(relation: &Ident) -> Ident {
    format_ident!("{}Relation", relation, span = Span::call_site())
}

/// The implementation of `Relation` for each relation's type.
pub fn implementations(resource: &Resource) -> TokenStream {
    let (module, resource_name) = (&resource.declared.ident, resource.declared.wire_name());
    let implementations = resource.relations.iter().zip(0_u16..).map(|(relation, position)| {
        let (ident, name) = (&relation.declared.ident, relation.declared.wire_name());
        let mut included = relation.includes.iter().map(|&other| &resource.relations[usize::from(other)]);
        let needs_source = included.any(|other| other.stored || !other.through.is_empty());
        let own = type_of(ident);
 let ty = if resource.has_target(ident) { quote!(#ident) } else { quote!(__relations::#own) };
        quote! {
            #[diagnostic::do_not_recommend]
            impl __permdock::Relation for #module::#ty {
                type Resource = #module::All;
                const REF: __permdock::RelationRef = __permdock::RelationRef {
                    resource: #resource_name, name: #name, position: #position, needs_source: #needs_source, through: &[],
                };
            }
        }
    });
    implementations.collect()
}

/// The items of `Resource` that concern relations.
pub fn resource_items(resource: &Resource, vocabulary: &Vocabulary) -> Option<TokenStream> {
    if resource.relations.is_empty() && resource.links.is_empty() {
        return None;
    }
    let relations = resource.relations.iter().map(|Relation { declared, stored, fields, includes, hops, .. }| {
        let (name, field) = (declared.wire_name(), !fields.is_empty());
        let hops = hops.iter().map(|(link, far)| quote!((#link, #far)));
        quote!(__permdock::RelationInfo {
            name: #name, includes: &[#(#includes),*], stored: #stored, field: #field, through: &[#(#hops),*],
        })
    });
    let links = resource.links.iter().map(|Link { declared, field, target_name, .. }| {
        let (name, field) = (declared.wire_name(), field.is_some());
        quote!(__permdock::LinkInfo { name: #name, target: #target_name, field: #field })
    });

    let row = quote!(__row);
    let id = vocabulary.principal.as_ref().and_then(|principal| principal.id.as_ref());
    let comparisons = resource.relations.iter().zip(0_u16..).flat_map(|(relation, position)| {
        let row = &row;
        relation.fields.iter().filter_map(move |field| {
            let (own, id) = (present(row, field), id?);
            let same = located(field, quote!(__permdock::same_id(#own, &__principal.#id)));
            Some(quote!(|| __relation == #position && #same))
        })
    });
    let linked = resource.links.iter().zip(0_u16..).filter_map(|(link, position)| {
        let name = optional_name(&row, Some(link.field.as_ref()?));
        Some(quote!(if __link == #position { return #name; }))
    });
    Some(quote! {
        const GRAPH: __permdock::Graph = __permdock::Graph { relations: &[#(#relations),*], links: &[#(#links),*] };

        #[inline]
        fn field_names(__relation: u16, __row: &Self::Row, __principal: &__permdock::PrincipalOf<Self>) -> bool {
            false #(#comparisons)*
        }

        fn linked(__link: u16, __row: &Self::Row) -> ::core::option::Option<&dyn ::core::fmt::Display> {
            #(#linked)*
            ::core::option::Option::None
        }
    })
}
