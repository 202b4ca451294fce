//! Finds the code that a condition runs and the catalog does not hold.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Expr;

use super::parse::expression;

/// Names from the standard library that conditions commonly call.
const STANDARD: &str = "abs all and_then any as_deref as_ref as_slice as_str chars clone cloned \
    contains contains_key copied count ends_with eq_ignore_ascii_case filter first get if in \
    is_empty is_none is_none_or is_some is_some_and iter last len map map_or match matches max min \
    return starts_with sum to_lowercase to_owned to_string trim unwrap unwrap_or unwrap_or_default";

/// The functions, methods and macros that it calls, and the consts whose values are not listed.
pub(in crate::review) fn outside_names(
    source: &str,
    constants: &BTreeMap<String, String>,
) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    match expression(source) {
        Some(Expr::Closure(closure)) => search(closure.body.to_token_stream(), &mut names),
        Some(_) => _ = names.insert(source.to_owned()),
        None => _ = names.insert("a condition too long to read".to_owned()),
    }
    names.retain(|name| !constants.keys().any(|path| path.rsplit("::").next() == Some(name)));
    names
}

fn search(tokens: TokenStream, names: &mut BTreeSet<String>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => search(group.stream(), names),
            TokenTree::Ident(name) => {
                let name = name.to_string();
                let is_called = match &tokens[at + 1..] {
                    [TokenTree::Group(group), ..] => group.delimiter() == Delimiter::Parenthesis,
                    [TokenTree::Punct(mark), TokenTree::Group(_), ..] => mark.as_char() == '!',
                    [TokenTree::Punct(mark), _, TokenTree::Punct(next), ..] => {
                        (mark.as_char(), next.as_char()) == (':', '<')
                    }
                    _ => false,
                };
                let is_outside = match name.starts_with(char::is_uppercase) {
                    true => !name.contains(char::is_lowercase),
                    false => is_called && !STANDARD.split(' ').any(|known| known == name),
                };
                if is_outside {
                    names.insert(name);
                }
            }
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
}
