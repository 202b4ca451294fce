//! Emits a handler whose `#[protect]` names several rows, or names one with a closure.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::PatType;

use super::{Folded, Rest, body, listed};
use crate::common::spans::located;
use crate::handler::model::{Checks, Entry, Framework, Handler, Parameters, Selector};
use crate::handler::parse::element;

pub fn as_several(
    framework: Framework,
    checks: &Checks,
    handler: &Handler,
    parameters: &Parameters,
) -> Folded {
    let (adapter, inside) = (framework.adapter(), listed(framework, &checks.guard));
    let (private, folded) = (quote!(#adapter::__private), body::folded());
    let entries = checks.entries.iter().map(|entry| entry_type(&private, entry));
    let entries = quote!((#(#entries,)*));
    let rows = checks.entries.iter().enumerate().map(|(position, entry)| {
        let permission = &entry.permission;
        let permit = match parameters.permits.get(position) {
            Some((_, ty)) => element(ty).unwrap_or(ty).to_token_stream(),
            None => quote!(#adapter::Permit<#permission>),
        };
        rows(&private, entry, &permit)
    });
    let (patterns, permits): (Vec<_>, Vec<_>) = parameters.permits.iter().cloned().unzip();
    let handed =
        if permits.is_empty() { quote!(_) } else { quote!((#(#patterns,)*): (#(#permits,)*)) };
    let Rest { types, closure, output } =
        Rest::of(framework, handed, &checks.guard, handler, parameters);
    let running = quote!(#folded.serve((#(#rows,)*), #closure).await);
    Folded {
        parameter: quote!(#folded: #private::Several<#entries, #types, #inside>),
        declaration: quote!(#private::Several<#entries, (), #inside>),
        runner: Some((running, quote!(#private::Answered<#output>))),
    }
}

fn entry_type(private: &TokenStream, Entry { permission, selector, .. }: &Entry) -> TokenStream {
    let Some(Selector { input, path, .. }) = selector else {
        return quote!(#private::Routed<#permission>);
    };
    let ty = |parameter: &Option<PatType>| {
        parameter.as_ref().map_or(quote!(()), |it| it.ty.to_token_stream())
    };
    let (input, path) = (ty(input), ty(path));
    quote!(#private::Selected<#permission, #input, #path>)
}

/// An expression that makes the entry's `Rows`.
fn rows(
    private: &TokenStream,
    Entry { permission, most, selector }: &Entry,
    permit: &TokenStream,
) -> TokenStream {
    let is_bulk = most.is_some();
    let rows = |function| {
        let function = located(permission, function);
        quote!(#private::Rows::<#permission, #permit, #is_bulk>::#function)
    };
    let Some(Selector { input, path, body }) = selector else {
        let routed = rows(quote!(routed));
        return quote!(#routed());
    };
    let parameter = |parameter: &Option<PatType>| {
        parameter.as_ref().map_or(quote!((): ()), ToTokens::to_token_stream)
    };
    let (input, path) = (parameter(input), parameter(path));
    let closure = quote!(|#input, #path| #body);
    let (one, many) = (rows(quote!(one)), rows(quote!(many)));
    match most {
        None => quote!(#one(#closure)),
        Some(most) => {
            let check = located(most, quote!(#private::check_most(#most)));
            quote!({ const _: () = #check; #many(#most, #closure) })
        }
    }
}
