//! Reads a policy function into the model.

mod approval;
pub mod chain;
pub mod condition;
pub mod expressions;
mod grantee;
pub mod rule;
pub mod spelling;
mod terms;
pub mod tree;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::ItemFn;

/// Splits a function from its body. The body stays raw tokens: while someone types,
/// it is seldom valid Rust.
pub fn function(item: TokenStream) -> Option<(ItemFn, TokenStream)> {
    let mut header: Vec<TokenTree> = item.into_iter().collect();
    let body = match header.pop()? {
        TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => body.stream(),
        _ => return None,
    };
    Some((syn::parse2(quote!(#(#header)* {})).ok()?, body))
}
