//! Makes the compiler underline the user's tokens for an error in generated code.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;

/// Gives the first token of `code` the start of `at`, and the others its end.
///
/// An error that covers `code` then covers all of `at`; joining spans is not stable. Tokens inside
/// groups keep their spans.
pub fn located(at: &impl ToTokens, code: TokenStream) -> TokenStream {
    let mut spans = at.to_token_stream().into_iter().map(|token| token.span());
    let start = spans.next().unwrap_or_else(Span::call_site);
    let end = spans.last().unwrap_or(start);
    let mut span = start;
    code.into_iter()
        .map(|mut token: TokenTree| {
            token.set_span(std::mem::replace(&mut span, end));
            token
        })
        .collect()
}
