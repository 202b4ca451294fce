//! Pieces that the expansions of the principal and of resources share.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::common::field::Field;
use crate::common::spans::located;
use crate::vocabulary::model::Vocabulary;

/// Links the generated type `carrier` to the app's type `ty`, which may be private.
pub fn carries(carrier: &TokenStream, ty: &impl ToTokens) -> TokenStream {
    quote! {
        impl<__Type> __permdock::Carries for #carrier where #ty: __permdock::Itself<Type = __Type> {
            type Type = __Type;
        }
    }
}

/// The items of `Target` that find the rules which a `#[policy]` gave it.
pub fn own_rules() -> TokenStream {
    quote! {
        const RULES: &'static [__permdock::Rule] = __permdock::Lookup::<Self>::FOUND_RULES;
        const CODE: &'static [__permdock::CodeOf<Self>] = __permdock::Lookup::<Self>::FOUND_CODE;
    }
}

/// The field as `Option<&T>`, whether or not it is an `Option`.
pub fn present(owner: &TokenStream, field: &Field) -> TokenStream {
    located(field, quote!(__permdock::Field(&#owner.#field).present()))
}

/// The field as `&dyn Display`.
pub fn name(owner: &TokenStream, field: &Field) -> TokenStream {
    located(field, quote!(__permdock::Field(&#owner.#field).name()))
}

/// The field as `Option<&dyn Display>`.
pub fn optional_name(owner: &TokenStream, field: Option<&Field>) -> TokenStream {
    let Some(field) = field else {
        return quote!(::core::option::Option::None);
    };
    let present = present(owner, field);
    located(field, quote!(__permdock::optional_name(#present)))
}

/// Whether the field names the principal's tenant, if both have one.
pub fn same_tenant(
    owner: &TokenStream,
    field: Option<&Field>,
    vocabulary: &Vocabulary,
) -> Option<TokenStream> {
    let principal = present(&quote!(__principal), vocabulary.principal.as_ref()?.tenant.as_ref()?);
    let own = present(owner, field?);
    Some(quote!(__permdock::same_tenant(#own, #principal)))
}
