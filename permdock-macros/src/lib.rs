//! The macros of PermDock. Use them through `permdock-core`, `permdock-axum` or `permdock-actix`.
//!
//! Each one parses, validates and expands; deciding is left to the runtime crates. A macro reports
//! every mistake that it finds and still emits its items, so that one mistake gives one error.

mod common;
mod handler;
#[cfg(test)]
mod never_panics;
mod policy;
mod state;
mod vocabulary;

use proc_macro::TokenStream;

use crate::handler::Framework;

/// Implements `permdock_core::define_permissions!`, which passes its own crate's path first.
#[doc(hidden)]
#[proc_macro]
pub fn define_permissions(input: TokenStream) -> TokenStream {
    vocabulary::expand(input.into()).into()
}

/// Compiles a function's statements into the rules of a policy.
///
/// One statement is one rule; `permdock_core::syntax` lists what a rule can say. The function is
/// never called and needs no registration. It lives in the crate of its `define_permissions!`,
/// and one function owns each permission and each wildcard.
#[proc_macro_attribute]
pub fn policy(arguments: TokenStream, item: TokenStream) -> TokenStream {
    policy::expand(arguments.into(), item.into()).into()
}

/// Runs an axum handler only for a caller who is granted the permission.
///
/// The check comes before every extractor. A `Permit<P>` parameter is optional.
///
/// | Written | Checks |
/// |---|---|
/// | `invoice::Read` | The row that the route names |
/// | `account::Debit, account::Credit = \|input: Transfer\| input.to` | Both rows, as one call. A closure takes `input`, `path` or both. |
/// | `[invoice::Void; 100] = \|input: Batch\| input.ids` | Up to 100 rows, as one call |
/// | `guard = [invoice::Read, invoice::Pay]` | That the handler's `Guard` was granted one of these |
#[proc_macro_attribute]
pub fn axum_protect(arguments: TokenStream, item: TokenStream) -> TokenStream {
    handler::protect(Framework::Axum, arguments.into(), item.into()).into()
}

/// Decides and records a permission on an axum handler, and refuses nothing.
///
/// It is for trying a policy beside an app's own checks. An `Observed` parameter is optional.
#[proc_macro_attribute]
pub fn axum_observe(arguments: TokenStream, item: TokenStream) -> TokenStream {
    handler::observe(Framework::Axum, arguments.into(), item.into()).into()
}

/// Declares that an axum handler needs no permission.
#[proc_macro_attribute]
pub fn axum_public(arguments: TokenStream, item: TokenStream) -> TokenStream {
    handler::public(Framework::Axum, arguments.into(), item.into()).into()
}

/// Runs an actix-web handler only for a caller who is granted the permission.
///
/// The check comes before every extractor. A `Permit<P>` parameter is optional. It goes on a free
/// function, above a route attribute such as `#[get]`.
///
/// | Written | Checks |
/// |---|---|
/// | `invoice::Read` | The row that the route names |
/// | `account::Debit, account::Credit = \|input: Transfer\| input.to` | Both rows, as one call. A closure takes `input`, `path` or both. |
/// | `[invoice::Void; 100] = \|input: Batch\| input.ids` | Up to 100 rows, as one call |
/// | `guard = [invoice::Read, invoice::Pay]` | That the handler's `Guard` was granted one of these |
#[proc_macro_attribute]
pub fn actix_protect(arguments: TokenStream, item: TokenStream) -> TokenStream {
    handler::protect(Framework::Actix, arguments.into(), item.into()).into()
}

/// Decides and records a permission on an actix-web handler, and refuses nothing.
///
/// It is for trying a policy beside an app's own checks. An `Observed` parameter is optional.
#[proc_macro_attribute]
pub fn actix_observe(arguments: TokenStream, item: TokenStream) -> TokenStream {
    handler::observe(Framework::Actix, arguments.into(), item.into()).into()
}

/// Declares that an actix-web handler needs no permission.
#[proc_macro_attribute]
pub fn actix_public(arguments: TokenStream, item: TokenStream) -> TokenStream {
    handler::public(Framework::Actix, arguments.into(), item.into()).into()
}

/// Implements `PermDockState` for a struct with a `PermDock<All>` field, by an axum extractor.
///
/// `#[permdock(subject = |user: User| Subject::new(user))]` names a function from any extractor to
/// the subject. A request that the extractor rejects is anonymous, unless the rejection is a server
/// error, which is an outage.
#[proc_macro_derive(AxumState, attributes(permdock))]
pub fn axum_state(item: TokenStream) -> TokenStream {
    state::derive(Framework::Axum, item.into()).into()
}

/// Implements `PermDockState` for a struct with a `PermDock<All>` field, by an actix-web extractor.
///
/// `#[permdock(subject = |user: User| Subject::new(user))]` names a function from any extractor to
/// the subject. A request that the extractor rejects is anonymous, unless the rejection is a server
/// error, which is an outage.
#[proc_macro_derive(ActixState, attributes(permdock))]
pub fn actix_state(item: TokenStream) -> TokenStream {
    state::derive(Framework::Actix, item.into()).into()
}
