//! `#[policy]`.

mod expand;
mod parse;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::{ItemFn, ReturnType};

use crate::common::errors::Errors;

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    if !arguments.is_empty() {
        errors.add(arguments, "`#[policy]` takes no arguments");
    }
    let Some((function, body)) = split(item.clone()) else {
        errors.add(&item, "`#[policy]` goes on a function whose statements are rules");
        return quote!(#errors #item);
    };
    let signature = &function.sig;
    let plain = signature.inputs.is_empty()
        && signature.generics.params.is_empty()
        && signature.asyncness.is_none()
        && matches!(signature.output, ReturnType::Default);
    if !plain {
        let name = &signature.ident;
        errors.add(
            signature,
            format!("a policy is compiled, never called; declare it as `fn {name}()`"),
        );
    }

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
            // With these too, an editor would offer several definitions for each name.
            #[cfg(not(rust_analyzer))]
            { #tables }
        }
        #errors
    }
}

/// Takes the body as raw tokens: while someone types, it is seldom valid Rust.
fn split(item: TokenStream) -> Option<(ItemFn, TokenStream)> {
    let mut header: Vec<TokenTree> = item.into_iter().collect();
    let body = match header.pop()? {
        TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => body.stream(),
        _ => return None,
    };
    Some((syn::parse2(quote!(#(#header)* {})).ok()?, body))
}
