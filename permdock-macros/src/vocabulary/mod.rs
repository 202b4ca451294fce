//! `define_permissions!`.

mod expand;
mod expand_columns;
mod expand_fields;
mod expand_input;
mod expand_parts;
mod expand_relations;
mod expand_resource;
mod expand_roles;
mod lenient;
mod model;
mod namespace;
mod parse;
mod parse_relations;
mod validate;
mod validate_relations;
mod validate_roles;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use crate::errors::Errors;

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
