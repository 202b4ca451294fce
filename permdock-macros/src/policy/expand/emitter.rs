//! Gathers the items that stand beside one rule's constant.
//!
//! Each assertion is a `const` item of its own. `cargo check` evaluates all of them, in every
//! profile, and reports each failure at the tokens that it concerns.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Expr;

use crate::common::spans::located;

pub struct Emitter<'a> {
    /// The name of the rule's constant.
    pub constant: Ident,
    pub targets: &'a [Ident],
    pub items: Vec<TokenStream>,
}

impl Emitter<'_> {
    /// Names a value that the table and a check both use, so that a wrong type is reported once.
    pub fn value(&mut self, ty: TokenStream, value: TokenStream) -> Ident {
        let name = format_ident!("{}_TERM_{}", self.constant, self.items.len());
        self.items.push(quote!(const #name: #ty = #value;));
        name
    }

    pub fn text(&mut self, text: &Expr) -> Ident {
        self.value(quote!(&str), text.to_token_stream())
    }

    pub fn number(&mut self, number: &Expr) -> Ident {
        self.value(quote!(i128), located(number, quote!(__permdock::count(#number) as i128)))
    }

    /// A text that `check` accepts.
    pub fn checked_text(&mut self, text: &Expr, check: TokenStream) -> Ident {
        let value = self.text(text);
        self.check(text, quote!(#check(#value)));
        value
    }

    pub fn check(&mut self, at: &impl ToTokens, call: TokenStream) {
        let check = located(at, quote!(__permdock::#call));
        self.items.push(quote!(const _: () = #check;));
    }

    /// Runs `check` for each target. The first failure ends it.
    pub fn check_each(&mut self, at: &impl ToTokens, check: TokenStream, arguments: TokenStream) {
        let checks = self
            .targets
            .iter()
            .map(|alias| located(at, quote!(__permdock::#check::<#alias>(#arguments))));
        self.items.push(quote!(const _: () = { #(#checks;)* };));
    }
}

pub fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
