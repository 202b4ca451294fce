//! Moves a handler's body into a closure, so that the adapter can spend the approval before it
//! starts, and keep it running if the client hangs up.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Index, Path, ReturnType, Type};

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
    quote!(#asyncness move |#permit, #patterns: #types| -> #output #body)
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
