//! A field of one of the app's structs, such as `org` or `meta.id`.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Member, Token};

#[derive(Clone)]
pub struct Field(Punctuated<Member, Token![.]>);

impl Field {
    /// The path as people read it, without `r#`.
    pub fn label(&self) -> String {
        let parts = self.0.iter().map(|member| match member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        });
        parts.collect::<Vec<_>>().join(".")
    }

    /// The named parts of the path. Serde writes a newtype as what it holds, so `.0` is no part.
    pub fn names(&self) -> Vec<String> {
        let named = self.0.iter().filter_map(|member| match member {
            Member::Named(name) => Some(name.unraw().to_string()),
            Member::Unnamed(_) => None,
        });
        named.collect()
    }

    /// The word `none`, which says that there is no such field.
    pub fn is_none(&self) -> bool {
        self.to_token_stream().to_string() == "none"
    }

    /// The rest of a path that starts with `word.`.
    pub fn after(&self, word: &str) -> Option<Self> {
        let starts = matches!(self.0.first(), Some(Member::Named(first)) if first == word);
        (starts && self.0.len() > 1).then(|| Self(self.0.iter().skip(1).cloned().collect()))
    }
}

impl Parse for Field {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let start = input.span();
        Punctuated::parse_separated_nonempty(input).map(Self).map_err(|_| {
            syn::Error::new(start, "expected the name of a field, such as `id` or `meta.id`")
        })
    }
}

impl ToTokens for Field {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}
