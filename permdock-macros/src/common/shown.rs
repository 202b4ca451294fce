//! Emits the code that reads a call's data for approvers.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::field::Field;
use super::spans::located;

pub const MAX_SHOWN: usize = 8;

pub fn read_data(at: &impl ToTokens, target: &impl ToTokens) -> TokenStream {
    let read = located(at, quote!(__permdock::data::<#target, _>));
    quote!(#read(__given))
}

pub fn read_input(at: &impl ToTokens, target: &impl ToTokens) -> TokenStream {
    let read = located(at, quote!(__permdock::input::<#target, _>));
    quote!(#read(__given))
}

/// A block that hands each field of `__given` to `__values`.
pub fn read(fields: &[Field], target: &impl ToTokens) -> TokenStream {
    let of_input = fields.iter().find(|field| field.after("input").is_some());
    let of_data = fields.iter().find(|field| field.after("input").is_none());
    let data =
        of_data.map(|field| read_data(field, target)).map(|data| quote!(let __data = #data?;));
    let input =
        of_input.map(|field| read_input(field, target)).map(|input| quote!(let __input = #input?;));
    let values = fields.iter().map(|field| {
        let value = match field.after("input") {
            Some(field) => quote!(__input.#field),
            None => quote!(__data.#field),
        };
        let local = located(field, quote!(__value));
        let show = located(field, quote!(__permdock::show(__values, #local)));
        quote!(let #local = &#value; #show;)
    });
    quote! {
        {
            #data #input
            #(#values)*
            ::core::result::Result::Ok(())
        }
    }
}
