//! Reads actix-web's route attributes, such as `#[get("/payouts")]`, for the checked router.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Signature, Token};

const METHODS: &[&str] =
    &["get", "post", "put", "patch", "delete", "head", "options", "connect", "trace"];

/// Declares the service type that those attributes turn the handler into, if there are any.
pub fn declare(
    attributes: &[Attribute],
    signature: &Signature,
    declaration: &TokenStream,
) -> TokenStream {
    let routes: Vec<TokenStream> = attributes.iter().filter_map(routes).flatten().collect();
    if routes.is_empty() || signature.generics.type_params().next().is_some() {
        return TokenStream::new();
    }
    let service = &signature.ident;
    quote! {
        impl permdock_actix::__private::DeclaredService for #service {
            const SERVICE: Self = Self;
            const ROUTES: &'static [(&'static str, &'static str)] = &[#(#routes),*];
            const DECLARATION: permdock_actix::__private::Declaration = <(#declaration,) as permdock_actix::__private::Declared<_>>::DECLARATION;
        }
    }
}

/// The `(method, path)` pairs of one attribute.
fn routes(attribute: &Attribute) -> Option<Vec<TokenStream>> {
    let name = attribute.path().segments.last()?.ident.to_string();
    let arguments =
        attribute.parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
    let path = arguments.first()?;
    if METHODS.contains(&name.as_str()) {
        let method = name.to_uppercase();
        return Some(vec![quote!((#method, #path))]);
    }
    let methods = arguments.iter().filter_map(|argument| match argument {
        Expr::Assign(option) if matches!(&*option.left, Expr::Path(key) if key.path.is_ident("method")) => {
            let method = &option.right;
            Some(quote!((#method, #path)))
        }
        _ => None,
    });
    (name == "route").then(|| methods.collect())
}
