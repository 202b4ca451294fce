//! `#[policy]`: `parse` builds the `model`, `validate` checks it, and `expand` emits it.
//! It may use `common`.

mod expand;
mod model;
mod parse;
mod validate;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemFn;

use crate::common::errors::Errors;

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    if !arguments.is_empty() {
        errors.add(arguments, "`#[policy]` takes no arguments");
    }
    let Some((function, body)) = parse::function(item.clone()) else {
        errors.add(&item, "`#[policy]` goes on a function whose statements are rules");
        return quote!(#errors #item);
    };
    validate::signature(&function.sig, &mut errors);

    let statements = parse::chain::statements(body);
    let hints = expand::editor::hints(&statements);
    let policy = parse::rule::policy(statements, &mut errors);
    let tables = expand::policy(&policy, &mut errors);
    let ItemFn { attrs, vis, sig, .. } = &function;
    let name = &sig.ident;
    // The rules go inside the function, so that its lint attributes apply to their conditions.
    quote! {
        #(#attrs)*
        #[allow(dead_code, non_local_definitions, unexpected_cfgs)]
        #vis fn #name() {
            use permdock_core::__private as __permdock;
            #hints
            // Hidden from rust-analyzer, which would otherwise find each name both here and in the
            // hints.
            #[cfg(not(rust_analyzer))]
            { #tables }
        }
        #errors
    }
}
