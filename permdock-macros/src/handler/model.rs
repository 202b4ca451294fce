//! A handler as it was written.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, Pat, PatType, Path, Signature, Type, Visibility};

#[derive(Clone, Copy, PartialEq)]
pub enum Framework {
    Axum,
    Actix,
}

impl Framework {
    /// Relative, so that the adapter's prelude can supply the name for a renamed dependency.
    pub fn adapter(self) -> TokenStream {
        match self {
            Self::Axum => quote!(permdock_axum),
            Self::Actix => quote!(permdock_actix),
        }
    }
}

/// A function whose body stays raw tokens, so the compiler reports a half-typed one just once.
pub struct Handler {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    pub body: TokenStream,
}

impl ToTokens for Handler {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attributes, visibility, signature, body } = self;
        tokens.extend(quote!(#(#attributes)* #visibility #signature #body));
    }
}

/// The arguments of `#[protect(…)]`.
#[derive(Default)]
pub struct Checks {
    pub entries: Vec<Entry>,
    /// The permissions that the handler asserts itself.
    pub guard: Vec<Path>,
}

/// `[invoice::Void; 100] = |input: Batch| input.ids`, of which only the permission is needed.
pub struct Entry {
    pub permission: Path,
    pub most: Option<Expr>,
    pub selector: Option<Selector>,
}

/// A closure that names rows.
pub struct Selector {
    pub input: Option<PatType>,
    pub path: Option<PatType>,
    pub body: Expr,
}

pub struct Parameters {
    /// What the attribute hands the handler: its permits, or its `Observed`.
    pub permits: Vec<(Pat, Type)>,
    /// The other parameters, as one tuple.
    pub patterns: TokenStream,
    pub types: TokenStream,
    /// The same types, one by one.
    pub others: Vec<Type>,
    /// Whether one of them is a `Guard<…>`, which reads the request's body as well as the handler's
    /// own extractor.
    pub has_guard: bool,
}
