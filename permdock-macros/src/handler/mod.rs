//! `#[protect]` and `#[public]`.
//!
//! Both fold a handler's parameters into one, which the checked routers recognise by its type.
//! For `#[protect]`, that one extractor decides first and extracts the rest afterwards. The body
//! becomes a closure, which the adapter runs once the call is spent.

mod expand;
mod parse;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Path, ReturnType, Signature, Type, Visibility};

use self::expand::{body, route_attributes};
use self::parse::Parameters;
use crate::common::errors::Errors;
use crate::common::spans::located;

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
struct Handler {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
    body: TokenStream,
}

impl Parse for Handler {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        Ok(Self {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            signature: input.parse()?,
            body: input.parse()?,
        })
    }
}

pub fn protect(framework: Framework, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let own_attribute = quote!(protect(#arguments));
    expand(framework, &own_attribute, item, |handler, parameters, errors| {
        let Ok(permission) = syn::parse2::<Path>(arguments.clone()) else {
            errors.add(&arguments, "expected one permission, as in `#[protect(payout::Release)]`");
            return as_public(framework, handler, parameters);
        };
        as_protected(framework, &permission, handler, parameters)
    })
}

pub fn public(framework: Framework, arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(framework, &quote!(public(#arguments)), item, |handler, parameters, errors| {
        if !arguments.is_empty() {
            errors.add(&arguments, "`#[public]` takes no arguments");
        } else if let Some((_, permit)) = &parameters.permit {
            errors.add(permit, "a `#[public]` handler gets no permit; write `#[protect(…)]` instead, or remove this parameter");
        }
        as_public(framework, handler, parameters)
    })
}

/// The one parameter that a handler is left with.
struct Folded {
    parameter: TokenStream,
    /// What the route's manifest entry is read from.
    declaration: TokenStream,
    beside: TokenStream,
    /// What takes the place of the body, and its type.
    runner: Option<(TokenStream, TokenStream)>,
}

fn expand(
    framework: Framework,
    own_attribute: &TokenStream,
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
        // They must see the parameters as written, so they go first and this attribute runs again.
        if handler.signature.inputs.is_empty() {
            handler.signature.inputs.push(syn::parse_quote!(_: ()));
        }
        return quote!(#(#readers)* #[#adapter::#own_attribute] #handler);
    }
    handler.attributes.retain(|attribute| {
        let repeats = is_named(attribute, "protect") || is_named(attribute, "public");
        if repeats {
            errors.add(
                attribute,
                "a handler has one `#[protect]` or one `#[public]`; remove this one",
            );
        }
        !repeats
    });

    let when_empty = match framework {
        // The compiler prints this name in the one case where the order of attributes matters.
        Framework::Axum => quote!(#adapter::__private::PutDebugHandlerBelowProtectOrPublic),
        Framework::Actix => quote!(()),
    };
    let parameters = Parameters::read(&handler.signature, when_empty, &mut errors);
    let Folded { parameter, declaration, beside, runner } =
        fold(&handler, &parameters, &mut errors);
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
        return quote!(#[allow(unused_variables)] #handler #beside #routes);
    }
    if let Some((running, output)) = runner {
        // A function that returns a future has no name for what that yields.
        let is_async = handler.signature.asyncness.replace(Default::default()).is_some();
        let output = if is_async { output } else { quote!(impl #adapter::__private::Respond) };
        handler.signature.output =
            ReturnType::Type(Default::default(), Box::new(Type::Verbatim(output)));
        handler.body = quote!({ #running });
    }
    quote!(#handler #beside #routes)
}

fn as_public(framework: Framework, handler: &Handler, parameters: &Parameters) -> Folded {
    let adapter = framework.adapter();
    let Parameters { patterns, types, has_guard, .. } = parameters;
    let (declaration, beside) = (quote!(#adapter::__private::Public), quote!());
    if !has_guard {
        let parameter = quote!((_, #patterns): (#declaration, #types));
        return Folded { parameter, declaration, beside, runner: None };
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
    Folded { parameter, declaration, beside, runner }
}

fn as_protected(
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
    // A failed check leaves this without a type, which silences the errors that would follow.
    let checked =
        quote!(#private::Checked<#permission, { #check<#permission, #permit, #inferred>() }>);
    let (proof, beside) = match framework {
        Framework::Axum => (checked, quote!()),
        // The loader's state is inferred, and inference needs an expression to live in.
        Framework::Actix => {
            let (marker, visibility) =
                (format_ident!("__permdock_{}", handler.signature.ident), &handler.visibility);
            let beside = quote! {
                #[doc(hidden)]
                #[allow(non_camel_case_types)]
                #visibility struct #marker;

                impl #private::Gate<#permit> for #marker {
                    fn open(__exchange: #private::Exchange<'_>) -> impl #private::Opening<#permit> {
                        #private::authorize::<#checked, #permit, _>(__exchange)
                    }
                }
            };
            (marker.to_token_stream(), beside)
        }
    };
    let closure = body::closure(handler, quote!(#permit_pattern: #permit), parameters);
    let (types, rest, closure) = match has_guard {
        true => (
            quote!(#private::WithGuard<#types>),
            quote!(#folded.rest.rest),
            quote!(|__permit, __rest| __rest.run(__permit, #closure)),
        ),
        false => (types.clone(), quote!(#folded.rest), closure),
    };
    let (checks, output) =
        (body::refuse_aliases(&private, permission, &rest, parameters), body::output(handler));
    let running = quote! {
        #checks
        match #folded.start(#closure) {
            ::core::result::Result::Ok(#folded) => #private::Answered::Left(#folded.await),
            ::core::result::Result::Err(#folded) => #private::Answered::Right(#folded.await),
        }
    };
    Folded {
        parameter: quote!(#folded: #private::Protected<#permit, #types, #proof>),
        declaration: permit,
        beside,
        runner: Some((running, quote!(#private::Answered<#output>))),
    }
}

fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == name)
}

fn reads_signature(attribute: &Attribute) -> bool {
    let of_utoipa = attribute.path().segments.first().is_some_and(|first| first.ident == "utoipa");
    of_utoipa || is_named(attribute, "debug_handler") || is_named(attribute, "instrument")
}

impl ToTokens for Handler {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attributes, visibility, signature, body } = self;
        tokens.extend(quote!(#(#attributes)* #visibility #signature #body));
    }
}
