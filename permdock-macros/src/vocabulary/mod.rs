//! `define_permissions!`: `parse` builds the `model`, `validate` checks it, and `expand` emits it.
//! It may use `common`.

mod expand;
mod model;
mod parse;
mod validate;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use crate::common::errors::Errors;

pub fn expand(input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    let Some(TokenTree::Group(core)) = tokens.next() else {
        return quote!(::core::compile_error!("use `permdock_core::define_permissions!`"););
    };
    let mut errors = Errors::default();
    let mut vocabulary = parse::vocabulary(tokens.collect(), &mut errors);
    validate::vocabulary(&mut vocabulary, &mut errors);
    vocabulary.broken = errors.count() > 0 || vocabulary.principal.is_none();
    let items = expand::vocabulary(&vocabulary, &core.stream());
    quote!(#items #errors)
}
