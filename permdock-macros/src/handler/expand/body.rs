//! Moves a handler's body into a closure, so that the adapter can spend the approval before it
//! starts, and keep it running if the client hangs up.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Index, Path, ReturnType, Type};

use crate::common::spans::located;
use crate::handler::model::{Handler, Parameters};

/// The name of the one parameter that the handler is left with.
pub fn folded() -> Ident {
    Ident::new("__folded", Span::mixed_site())
}

/// The body as a closure of the permit and of the other parameters. It has the function's own
/// `async` and return type, so `return`, `?` and the order of drops mean what they did.
pub fn closure(handler: &Handler, permit: TokenStream, parameters: &Parameters) -> TokenStream {
    let Handler { signature, body, .. } = handler;
    let (asyncness, output) = (&signature.asyncness, inferring(output(handler)));
    let (patterns, types) = (&parameters.patterns, inferring(parameters.types.clone()));
    let Some(TokenTree::Group(block)) = body.clone().into_iter().next() else {
        return body.clone();
    };
    let (attributes, statements) = split_inner_attributes(block.stream());
    // An async closure's return type does not guide the coercions in its body. A first `return`,
    // which is never taken, does.
    let statements = quote! {
        if let ::core::option::Option::Some(__never) = ::core::option::Option::None::<#output> {
            return __never;
        }
        #statements
    };
    let mut body = Group::new(Delimiter::Brace, statements);
    body.set_span(block.span());
    quote!(#attributes #asyncness move |#permit, #patterns: #types| -> #output #body)
}

/// The `#![…]` that a block starts with, as outer attributes, and the rest of the block.
fn split_inner_attributes(block: TokenStream) -> (TokenStream, TokenStream) {
    let split = |input: ParseStream<'_>| Ok((Attribute::parse_inner(input)?, input.parse()?));
    let (attributes, rest) = split.parse2(block.clone()).unwrap_or((Vec::new(), block));
    let metas = attributes.iter().map(|attribute| &attribute.meta);
    (quote!(#(#[#metas])*), rest)
}

/// The type that the handler was written to return.
pub fn output(handler: &Handler) -> TokenStream {
    match &handler.signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => ty.to_token_stream(),
    }
}

/// Statements that fail to compile if one of the parameters in the tuple `rest` is an alias of a
/// permit for `permission`.
pub fn refuse_aliases(
    private: &TokenStream,
    permission: &Path,
    rest: &TokenStream,
    parameters: &Parameters,
) -> TokenStream {
    let checks = parameters.others.iter().zip(0..).map(|(ty, position): (_, usize)| {
        let (position, check) = (Index::from(position), located(ty, quote!(is_no_permit)));
        quote!(#private::Parameter::<#permission, _>::of(&#rest.#position).#check();)
    });
    match parameters.others.is_empty() {
        true => quote!(),
        false => quote!({ use #private::NotAPermit as _; #(#checks)* }),
    }
}

/// The type with `_` for each `impl Trait`, which a closure cannot name.
fn inferring(ty: TokenStream) -> TokenStream {
    struct Infer;

    impl VisitMut for Infer {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(_) => *ty = Type::Verbatim(quote!(_)),
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }

    syn::parse2::<Type>(ty.clone()).map_or(ty, |mut ty| {
        Infer.visit_type_mut(&mut ty);
        ty.into_token_stream()
    })
}
