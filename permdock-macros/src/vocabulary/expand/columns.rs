//! Emits what a SQL filter needs of the fields that a resource declares.

use proc_macro2::TokenStream;
use quote::quote;

use super::shared::present;
use crate::common::field::Field;
use crate::vocabulary::model::{Resource, Vocabulary};

pub fn columns(resource: &Resource, vocabulary: &Vocabulary) -> Option<TokenStream> {
    resource.row.as_ref()?;
    let principal = vocabulary.principal.as_ref()?;
    let tenant = resource.tenant_field().zip(principal.tenant.as_ref()).map(|(own, theirs)| {
        let tree = names_principal(own, theirs);
        quote!(tenant: ::core::option::Option::Some(#tree),)
    });
    let relations = resource.relations.iter().zip(0_u16..).flat_map(|(relation, position)| {
        relation.fields.iter().filter_map(move |field| {
            let tree = names_principal(field, principal.id.as_ref()?);
            Some(quote!((#position, #tree)))
        })
    });
    let id = spelled(quote!(id), &resource.id);
    let team = spelled(quote!(team), resource.team.as_slice());
    Some(quote! {
        #[allow(clippy::needless_update)]
        const COLUMNS: __permdock::ColumnsOf<Self> = __permdock::sql::Columns {
            #tenant #id #team
            relations: &[#(#relations),*],
            ..__permdock::sql::Columns::NONE
        };
    })
}

/// Gives `__column` the type of a field.
fn typed(row: &TokenStream, field: &Field) -> TokenStream {
    quote! {
        let __column = __permdock::sql::infer();
        if let ::core::option::Option::Some(__row) = #row { __column.is(&raw const __row.#field); }
    }
}

fn names_principal(own: &Field, theirs: &Field) -> TokenStream {
    let (label, typed) = (own.label(), typed(&quote!(__given.row), own));
    let value = present(&quote!(__principal), theirs);
    quote! {
        __permdock::sql::TreeOf::<Self>::leaf(#label, &|__given| {
            let (__principal, __other) = (__permdock::principal(__given)?, __permdock::sql::infer());
            let mut __leaf = __permdock::sql::leaf();
            #typed
            if let ::core::option::Option::Some(__value) = #value {
                __other.is(__value);
                __leaf.equal(__column.reader().column(#label), __other.reader().value(__value));
            }
            ::core::result::Result::Ok(__leaf)
        })
    }
}

fn spelled(key: TokenStream, fields: &[Field]) -> Option<TokenStream> {
    let columns = fields.iter().map(|field| {
        let (label, typed) = (field.label(), typed(&quote!(__never), field));
        quote!({ #typed __column.reader().spelled(#label, __column.parser(), __texts) })
    });
    let selection = match &columns.collect::<Vec<_>>()[..] {
        [] => return None,
        [only] => only.clone(),
        several => quote!(__permdock::sql::composite(__texts, &[#(&|__texts| #several),*])),
    };
    Some(quote!(#key: ::core::option::Option::Some(|__never, __texts| #selection),))
}
