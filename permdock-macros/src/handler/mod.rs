//! `#[protect]`, `#[public]` and `#[observe]`: `arguments` and `parse` build the `model`, `validate`
//! checks it, and `expand` emits it. It may use `common`.
//!
//! All fold a handler's parameters into one, which the checked routers recognise by its type.
//! For `#[protect]`, that one extractor decides first and extracts the rest afterwards. The body
//! becomes a closure, which the adapter runs once the call is spent.

mod arguments;
mod expand;
mod model;
mod parse;
mod validate;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Path;

use self::expand::{Folded, as_observed, as_protected, as_several, as_unprotected};
pub use self::model::Framework;
use self::model::{Checks, Entry, Handler, Parameters};
use self::parse::reads_signature;
use crate::common::errors::Errors;

pub fn protect(framework: Framework, arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(framework, "protect", &arguments, item, |handler, parameters, errors| {
        let Some(checks) = errors.keep(syn::parse2::<Checks>(arguments.clone())) else {
            return as_unprotected(framework, &[], handler, parameters);
        };
        validate::protected(&checks, parameters, errors);
        match &checks.entries[..] {
            [] => as_unprotected(framework, &checks.guard, handler, parameters),
            [Entry { permission, selector: None, .. }] => {
                as_protected(framework, permission, &checks.guard, handler, parameters)
            }
            _ => as_several(framework, &checks, handler, parameters),
        }
    })
}

pub fn public(framework: Framework, arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(framework, "public", &arguments, item, |handler, parameters, errors| {
        validate::public(&arguments, parameters, errors);
        as_unprotected(framework, &[], handler, parameters)
    })
}

pub fn observe(framework: Framework, arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(framework, "observe", &arguments, item, |handler, parameters, errors| {
        let Ok(permission) = syn::parse2::<Path>(arguments.clone()) else {
            errors.add(&arguments, "expected one permission, as in `#[observe(payout::Release)]`");
            return as_unprotected(framework, &[], handler, parameters);
        };
        validate::observed(parameters, errors);
        as_observed(framework, &permission, handler, parameters)
    })
}

fn expand(
    framework: Framework,
    name: &str,
    arguments: &TokenStream,
    item: TokenStream,
    fold: impl FnOnce(&Handler, &Parameters, &mut Errors) -> Folded,
) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut handler) = syn::parse2::<Handler>(item.clone()) else {
        errors.add(&item, "this attribute goes on a handler function");
        return quote!(#errors #item);
    };
    let adapter = framework.adapter();
    let (readers, others): (Vec<_>, Vec<_>) =
        handler.attributes.drain(..).partition(reads_signature);
    handler.attributes = others;
    if !readers.is_empty() {
        // Those macros must see the parameters as written. So they are moved up, and this attribute
        // is emitted again below them.
        if handler.signature.inputs.is_empty() {
            handler.signature.inputs.push(syn::parse_quote!(_: ()));
        }
        let name = format_ident!("{name}");
        return quote!(#(#readers)* #[#adapter::#name(#arguments)] #handler);
    }
    validate::remove_repeats(&mut handler, &mut errors);

    let when_empty = match framework {
        // This type's name is the error message that the user sees if `#[debug_handler]` is above
        // this attribute.
        Framework::Axum => quote!(#adapter::__private::PutDebugHandlerBelowProtectOrPublic),
        Framework::Actix => quote!(()),
    };
    let parameters =
        Parameters::read(&handler.signature, when_empty, name == "observe", &mut errors);
    let folded = fold(&handler, &parameters, &mut errors);
    expand::handler(framework, handler, folded, errors)
}
