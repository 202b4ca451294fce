//! Emits a handler whose parameters are folded into one.

mod body;
mod route_attributes;
mod several;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Path, ReturnType, Type};

pub use self::several::as_several;
use super::model::{Framework, Handler, Parameters};
use super::parse::element;
use crate::common::errors::Errors;
use crate::common::spans::located;

/// The one parameter that a handler is left with.
pub struct Folded {
    parameter: TokenStream,
    /// The type that actix-web's manifest reads the route's entry from.
    declaration: TokenStream,
    /// What takes the place of the body, and its type.
    runner: Option<(TokenStream, TokenStream)>,
}

pub fn handler(
    framework: Framework,
    mut handler: Handler,
    folded: Folded,
    mut errors: Errors,
) -> TokenStream {
    let adapter = framework.adapter();
    let Folded { parameter, declaration, runner } = folded;
    let routes = (framework == Framework::Actix)
        .then(|| route_attributes::declare(&handler.attributes, &handler.signature, &declaration));
    // `#[debug_handler]` above this attribute calls the handler with as many arguments as it saw.
    let padding = if framework == Framework::Axum { handler.signature.inputs.len() } else { 0 };
    let padding = (1..padding).map(|_| quote!(_: ()));
    let inputs = quote!(#(#padding,)* #parameter);
    if let Some(inputs) = errors
        .keep(syn::parse::Parser::parse2(syn::punctuated::Punctuated::parse_terminated, inputs))
    {
        handler.signature.inputs = inputs;
    }
    if errors.count() > 0 {
        // The handler stays so that its routes still compile, without a body that could run.
        handler.body = quote!({ #errors });
        return quote!(#[allow(unused_variables)] #handler #routes);
    }
    if let Some((running, output)) = runner {
        // A plain `fn` that returns a future does not name the future's output, so `impl Respond`
        // stands for it.
        let is_async = handler.signature.asyncness.replace(Default::default()).is_some();
        let output = if is_async { output } else { quote!(impl #adapter::__private::Respond) };
        handler.signature.output =
            ReturnType::Type(Default::default(), Box::new(Type::Verbatim(output)));
        handler.body = quote!({ #running });
    }
    quote!(#handler #routes)
}

/// The type of a `guard` list.
fn listed(framework: Framework, guard: &[Path]) -> TokenStream {
    let adapter = framework.adapter();
    quote!((#(#adapter::__private::Routed<#guard>,)*))
}

/// The parameters beside what the attribute hands out, and the closure that runs the body on both.
struct Rest {
    types: TokenStream,
    closure: TokenStream,
    /// What the closure's future gives.
    output: TokenStream,
}

impl Rest {
    /// `handed` is the pattern and the type of what the attribute hands out.
    fn of(
        framework: Framework,
        handed: TokenStream,
        guard: &[Path],
        handler: &Handler,
        parameters: &Parameters,
    ) -> Self {
        let (adapter, inside) = (framework.adapter(), listed(framework, guard));
        let (types, output) = (parameters.types.clone(), body::output(handler));
        let closure = body::closure(handler, handed, parameters);
        if !parameters.has_guard {
            return Self { types, closure, output };
        }
        Self {
            types: quote!(#adapter::__private::WithGuard<#types, #inside>),
            closure: quote!(|__permit, __rest| __rest.run(__permit, #closure)),
            output: quote!(#adapter::__private::Answered<#output>),
        }
    }
}

/// A handler before which nothing is checked. With a `guard` list, it owes a check of its own.
pub fn as_unprotected(
    framework: Framework,
    guard: &[Path],
    handler: &Handler,
    parameters: &Parameters,
) -> Folded {
    let (adapter, inside) = (framework.adapter(), listed(framework, guard));
    let Parameters { patterns, types, has_guard, .. } = parameters;
    let marker = match framework {
        Framework::Axum => quote!(#adapter::__private::Public),
        Framework::Actix => quote!(#adapter::__private::Public<#inside>),
    };
    let declaration = quote!((#marker, ()));
    if !has_guard {
        let parameter = quote!((_, #patterns): (#marker, #types));
        return Folded { parameter, declaration, runner: None };
    }
    let (folded, with_guard) = (body::folded(), quote!(#adapter::__private::WithGuard));
    let (parameter, closure) = match framework {
        // axum cannot infer the extraction of a `WithGuard` that is inside a tuple.
        Framework::Axum => {
            let (patterns, types) = (quote!((_, #patterns)), quote!((#marker, #types)));
            let parameter = quote!(#folded: #with_guard<#types, #inside>);
            let marked = Parameters {
                patterns,
                types,
                permits: Vec::new(),
                others: Vec::new(),
                has_guard: true,
            };
            (parameter, body::closure(handler, quote!(()), &marked))
        }
        Framework::Actix => (
            quote!((_, #folded): (#marker, #with_guard<#types, #inside>)),
            body::closure(handler, quote!(()), parameters),
        ),
    };
    let output = body::output(handler);
    let runner =
        (quote!(#folded.run((), #closure).await), quote!(#adapter::__private::Answered<#output>));
    Folded { parameter, declaration, runner: Some(runner) }
}

pub fn as_protected(
    framework: Framework,
    permission: &Path,
    guard: &[Path],
    handler: &Handler,
    parameters: &Parameters,
) -> Folded {
    let (adapter, inside) = (framework.adapter(), listed(framework, guard));
    let (private, folded) = (quote!(#adapter::__private), body::folded());
    let (permit_pattern, permit) = match parameters.permits.first() {
        Some((pattern, ty)) => {
            (pattern.to_token_stream(), element(ty).unwrap_or(ty).to_token_stream())
        }
        None => (quote!(_), quote!(#adapter::Permit<#permission>)),
    };
    let (check, inferred) =
        (located(permission, quote!(#private::check::)), located(permission, quote!(_)));
    // If the check fails, this type is an error, so the compiler reports nothing further about it.
    let checked =
        quote!(#private::Checked<#permission, { #check<#permission, #permit, #inferred>() }>);
    let Rest { types, closure, output } =
        Rest::of(framework, quote!(#permit_pattern: #permit), guard, handler, parameters);
    let others = if parameters.has_guard { quote!(__rest.rest) } else { quote!(__rest) };
    let checks = body::refuse_aliases(&private, permission, &others, parameters);
    let (parameter, running) = match framework {
        Framework::Axum => (
            quote!(#folded: #private::Protected<#permit, #types, (#checked, #inside)>),
            quote! {
                { let __rest = &#folded.rest; #checks }
                match #folded.start(#closure) {
                    ::core::result::Result::Ok(#folded) => #private::Answered::Left(#folded.await),
                    ::core::result::Result::Err(#folded) => #private::Answered::Right(#folded.await),
                }
            },
        ),
        Framework::Actix => (
            quote!(mut #folded: #private::Protected<#permit, #types, #checked, #inside>),
            quote! {
                #folded.type_check(|__rest| { #checks });
                #folded.serve(#closure).await
            },
        ),
    };
    Folded {
        parameter,
        declaration: quote!(#private::Protected<(), (), #checked, #inside>),
        runner: Some((running, quote!(#private::Answered<#output>))),
    }
}

pub fn as_observed(
    framework: Framework,
    permission: &Path,
    handler: &Handler,
    parameters: &Parameters,
) -> Folded {
    let adapter = framework.adapter();
    let (private, folded) = (quote!(#adapter::__private), body::folded());
    let handed =
        parameters.permits.first().map_or(quote!(_), |(pattern, ty)| quote!(#pattern: #ty));
    let Rest { types, closure, output } = Rest::of(framework, handed, &[], handler, parameters);
    Folded {
        parameter: quote!(#folded: #private::Observing<#permission, #types>),
        declaration: quote!(#private::Observing<#permission, ()>),
        runner: Some((quote!(#folded.serve(#closure).await), quote!(#private::Answered<#output>))),
    }
}
