//! Reads a handler, and separates its permit from its other parameters.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, FnArg, GenericArgument, PathArguments, PathSegment, Signature, Type};

use super::model::{Handler, Parameters};
use crate::common::errors::Errors;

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

impl Parameters {
    /// `when_empty` is the type of the other parameters when the handler has none at all.
    pub fn read(
        signature: &Signature,
        when_empty: TokenStream,
        is_observing: bool,
        errors: &mut Errors,
    ) -> Self {
        let (mut permits, mut patterns, mut types) = (Vec::new(), Vec::new(), Vec::new());
        for parameter in &signature.inputs {
            let FnArg::Typed(parameter) = parameter else {
                errors.add(parameter, "a handler takes no `self`");
                continue;
            };
            if let Some(cfg) =
                parameter.attrs.iter().find(|attribute| attribute.path().is_ident("cfg"))
            {
                errors.add(
                    cfg,
                    "`#[cfg]` on a handler's parameter is not supported; put it on the handler",
                );
            }
            let ty = &*parameter.ty;
            if is_generic_named(element(ty).unwrap_or(ty), &["Permit", "Unspent"])
                || is_observing && is_observed(ty)
            {
                permits.push(((*parameter.pat).clone(), ty.clone()));
            } else {
                patterns.push(&parameter.pat);
                types.push(&parameter.ty);
            }
        }
        if signature.inputs.is_empty() {
            return Self {
                permits,
                patterns: quote!(_),
                types: when_empty,
                others: Vec::new(),
                has_guard: false,
            };
        }
        let has_guard = types.iter().any(|ty| is_generic_named(ty, &["Guard"]));
        let others = types.iter().map(|ty| (***ty).clone()).collect();
        Self {
            permits,
            patterns: quote!((#(#patterns,)*)),
            types: quote!((#(#types,)*)),
            others,
            has_guard,
        }
    }
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match ty {
        Type::Group(group) => last_segment(&group.elem),
        Type::Path(ty) => ty.path.segments.last(),
        _ => None,
    }
}

pub fn is_generic_named(ty: &Type, names: &[&str]) -> bool {
    last_segment(ty).is_some_and(|last| {
        names.iter().any(|name| last.ident == name) && !last.arguments.is_none()
    })
}

pub fn is_observed(ty: &Type) -> bool {
    last_segment(ty).is_some_and(|last| last.ident == "Observed")
}

/// The `T` of a `Vec<T>`.
pub fn element(ty: &Type) -> Option<&Type> {
    let PathArguments::AngleBracketed(list) =
        &last_segment(ty).filter(|last| last.ident == "Vec")?.arguments
    else {
        return None;
    };
    match list.args.first()? {
        GenericArgument::Type(element) => Some(element),
        _ => None,
    }
}

pub fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == name)
}

/// Whether the attribute is a macro that needs the parameters as they were written.
pub fn reads_signature(attribute: &Attribute) -> bool {
    let of_utoipa = attribute.path().segments.first().is_some_and(|first| first.ident == "utoipa");
    of_utoipa || is_named(attribute, "debug_handler") || is_named(attribute, "instrument")
}
