//! A copy of the policy as ordinary calls of `permdock_core::syntax`, for rust-analyzer alone.
//!
//! Completion expands the macro twice, once with a marker at the cursor, and needs both expansions
//! to agree up to that marker. So the copy comes first, and passes over what it cannot read.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::policy::parse::chain::{Statement, is_punct};
use crate::policy::parse::condition::split_closure;

pub fn hints(statements: &[Statement]) -> TokenStream {
    let copies = statements.iter().map(|statement| {
        let target = first_target(statement.tokens.clone()).unwrap_or_default();
        let copy = typed(statement.tokens.clone(), &target);
        let attributes = &statement.attributes;
        quote!(#attributes #copy;)
    });
    // Inside a macro call the compiler does not parse the copy, so it cannot add syntax errors.
    quote! {
        #[cfg(rust_analyzer)]
        __permdock::as_written! {
            use permdock_core::syntax::*;
            #(#copies)*
        }
    }
}

fn first_target(statement: TokenStream) -> Option<TokenStream> {
    let TokenTree::Group(arguments) = statement.into_iter().nth(1)? else {
        return None;
    };
    let list = match arguments.stream().into_iter().next()? {
        TokenTree::Group(array) => array.stream(),
        _ => arguments.stream(),
    };
    Some(list.into_iter().take_while(|token| !is_punct(token, ',')).collect())
}

/// Gives closures and shown fields their types, and turns arrays of mixed types into tuples.
fn typed(tokens: TokenStream, target: &TokenStream) -> TokenStream {
    let mut previous = String::new();
    let rewritten = tokens.into_iter().map(|token| {
        let TokenTree::Group(group) = token else {
            previous = token.to_string();
            return token;
        };
        let inner = group.stream();
        let inner = match std::mem::take(&mut previous).as_str() {
            "when" => condition(inner, target),
            "except" => quote!(__permdock::hint_ids(#target, #inner)),
            "through" => quote!(()),
            "show" => shown(inner, target),
            "fields" => covered(inner, target),
            _ => typed(inner, target),
        };
        let delimiter = match group.delimiter() {
            Delimiter::Bracket => Delimiter::Parenthesis,
            other => other,
        };
        let mut copy = Group::new(delimiter, inner);
        copy.set_span(group.span());
        TokenTree::Group(copy)
    });
    rewritten.collect()
}

fn condition(closure: TokenStream, target: &TokenStream) -> TokenStream {
    let hint = match split_closure(closure.clone()).map(|(parameters, _)| parameters.len()) {
        Some(1) => quote!(hint_data),
        Some(2) => quote!(hint_data_user),
        Some(3) => quote!(hint_data_user_input),
        Some(4) => quote!(hint_all),
        _ => return closure,
    };
    quote!(__permdock::#hint(#target, #closure))
}

fn covered(list: TokenStream, target: &TokenStream) -> TokenStream {
    let Some(TokenTree::Group(array)) = list.clone().into_iter().next() else {
        return list;
    };
    let names = array.stream().into_iter().filter(|token| !is_punct(token, ','));
    quote!(__permdock::hint_fields(#target, |__owner| { #(let _ = &__owner.#names;)* let _ = &__owner.clone(); }))
}

fn shown(list: TokenStream, target: &TokenStream) -> TokenStream {
    let Some(TokenTree::Group(array)) = list.clone().into_iter().next() else {
        return list;
    };
    let tokens: Vec<TokenTree> = array.stream().into_iter().collect();
    let fields = tokens.split(|token| is_punct(token, ',')).map(|field| match field {
        // A placeholder, so that the editor can complete the field that is about to be typed.
        [] => quote!(let _ = &__data.clone();),
        [TokenTree::Ident(first), rest @ ..] if first == "input" && !rest.is_empty() => {
            quote!(let _ = &__input #(#rest)*;)
        }
        field => quote!(let _ = &__data.#(#field)*;),
    });
    quote!(__permdock::hint_data_user_input(#target, |__data, _, __input| { #(#fields)* true }))
}
