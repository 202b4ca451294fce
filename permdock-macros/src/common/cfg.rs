//! The `#[cfg]` of a declaration or a rule.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// `#[cfg]` predicates that must all hold. Prints as an attribute, or as nothing.
#[derive(Clone, Default)]
pub struct Cfg(pub Vec<TokenStream>);

impl Cfg {
    pub fn is_always(&self) -> bool {
        self.0.is_empty()
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(self.0.iter().chain(&other.0).cloned().collect())
    }

    pub fn any<'a>(options: impl Iterator<Item = &'a Self>) -> Self {
        let mut predicates = Vec::new();
        for Self(all) in options {
            if all.is_empty() {
                return Self::default();
            }
            predicates.push(quote!(all(#(#all),*)));
        }
        Self(vec![quote!(any(#(#predicates),*))])
    }
}

impl ToTokens for Cfg {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        if let all @ [_, ..] = self.0.as_slice() {
            tokens.extend(quote!(#[cfg(all(#(#all),*))]));
        }
    }
}
