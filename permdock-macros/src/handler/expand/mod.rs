//! Emits a handler whose parameters are folded into one.

mod body;
mod route_attributes;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Path, ReturnType, Type};

use super::model::{Framework, Handler, Parameters};
use crate::common::errors::Errors;
use crate::common::spans::located;

/// The one parameter that a handler is left with.
pub struct Folded {
    parameter: TokenStream,
    /// What the route's manifest entry is read from.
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

pub fn as_public(framework: Framework, handler: &Handler, parameters: &Parameters) -> Folded {
    let adapter = framework.adapter();
    let Parameters { patterns, types, has_guard, .. } = parameters;
    let declaration = quote!(#adapter::__private::Public);
    if !has_guard {
        let parameter = quote!((_, #patterns): (#declaration, #types));
        return Folded { parameter, declaration, runner: None };
    }
    let (folded, with_guard) = (body::folded(), quote!(#adapter::__private::WithGuard));
    let (parameter, closure) = match framework {
        // axum cannot infer the extraction of a `WithGuard` that is inside a tuple.
        Framework::Axum => {
            let (patterns, types) = (quote!((_, #patterns)), quote!((#declaration, #types)));
            let parameter = quote!(#folded: #with_guard<#types>);
            let marked =
                Parameters { patterns, types, permit: None, others: Vec::new(), has_guard: true };
            (parameter, body::closure(handler, quote!(()), &marked))
        }
        Framework::Actix => (
            quote!((_, #folded): (#declaration, #with_guard<#types>)),
            body::closure(handler, quote!(()), parameters),
        ),
    };
    let runner = Some((quote!(#folded.run((), #closure).await), body::output(handler)));
    Folded { parameter, declaration, runner }
}

pub fn as_protected(
    framework: Framework,
    permission: &Path,
    handler: &Handler,
    parameters: &Parameters,
) -> Folded {
    let adapter = framework.adapter();
    let (private, folded) = (quote!(#adapter::__private), body::folded());
    let Parameters { permit, types, has_guard, .. } = parameters;
    let (permit_pattern, permit) = match permit {
        Some((pattern, ty)) => (pattern.to_token_stream(), ty.to_token_stream()),
        None => (quote!(_), quote!(#adapter::Permit<#permission>)),
    };
    let (check, inferred) =
        (located(permission, quote!(#private::check::)), located(permission, quote!(_)));
    // If the check fails, this type is an error, so the compiler reports nothing further about it.
    let checked =
        quote!(#private::Checked<#permission, { #check<#permission, #permit, #inferred>() }>);
    let closure = body::closure(handler, quote!(#permit_pattern: #permit), parameters);
    let (types, others, closure) = match has_guard {
        true => (
            quote!(#private::WithGuard<#types>),
            quote!(__rest.rest),
            quote!(|__permit, __rest| __rest.run(__permit, #closure)),
        ),
        false => (types.clone(), quote!(__rest), closure),
    };
    let (checks, output) =
        (body::refuse_aliases(&private, permission, &others, parameters), body::output(handler));
    let running = match framework {
        Framework::Axum => quote! {
            { let __rest = &#folded.rest; #checks }
            match #folded.start(#closure) {
                ::core::result::Result::Ok(#folded) => #private::Answered::Left(#folded.await),
                ::core::result::Result::Err(#folded) => #private::Answered::Right(#folded.await),
            }
        },
        Framework::Actix => quote! {
            #folded.type_check(|__rest| { #checks });
            #folded.serve(#closure).await
        },
    };
    let binding = (framework == Framework::Actix).then(|| quote!(mut));
    Folded {
        parameter: quote!(#binding #folded: #private::Protected<#permit, #types, #checked>),
        declaration: permit,
        runner: Some((running, quote!(#private::Answered<#output>))),
    }
}
