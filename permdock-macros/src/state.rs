//! `#[derive(PermDockState)]`, for a state whose callers an extractor already identifies.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Expr, GenericArgument, Member, PathArguments, Type};

use crate::common::errors::Errors;
use crate::handler::Framework;

const NO_HANDLE: &str = "this derive needs a struct with exactly one field of type `PermDock<All>`";
const NO_SUBJECT: &str = "say once who is calling, as in `#[permdock(subject = |user: User| Subject::new(user))]`, where `User` is any extractor";

pub fn derive(framework: Framework, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Some(state) = errors.keep(syn::parse2::<DeriveInput>(item)) else {
        return quote!(#errors);
    };
    let adapter = framework.adapter();
    let subject = match errors.keep(subject(&state)) {
        Some(subject) => {
            quote!(#adapter::__private::extract_subject(self, __request, #subject).await)
        }
        None => quote!(::core::unreachable!()),
    };
    let Some((field, policy)) = handle(&state.data) else {
        errors.add(&state.ident, NO_HANDLE);
        return quote!(#errors);
    };
    let (name, (generics, arguments, bounds)) = (&state.ident, state.generics.split_for_impl());
    quote! {
        #errors
        #[automatically_derived]
        impl #generics #adapter::PermDockState for #name #arguments #bounds {
            type Policy = #policy;

            fn permdock(&self) -> &#adapter::PermDock<#policy> {
                &self.#field
            }

            async fn subject(
                &self,
                __request: #adapter::__private::Incoming<'_>,
            ) -> ::core::result::Result<#adapter::Subject<#policy>, #adapter::BoxError> {
                #subject
            }
        }
    }
}

fn subject(state: &DeriveInput) -> syn::Result<Expr> {
    let mut found = None;
    for attribute in state.attrs.iter().filter(|attribute| attribute.path().is_ident("permdock")) {
        attribute.parse_nested_meta(|entry| {
            if !entry.path.is_ident("subject") || found.is_some() {
                return Err(entry.error(NO_SUBJECT));
            }
            found = Some(entry.value()?.parse()?);
            Ok(())
        })?;
    }
    found.ok_or_else(|| syn::Error::new_spanned(&state.ident, NO_SUBJECT))
}

/// The field that holds the handle, and its policy.
fn handle(data: &Data) -> Option<(Member, &GenericArgument)> {
    let Data::Struct(state) = data else { return None };
    let mut handles = (state.fields.members().zip(&state.fields))
        .filter_map(|(member, field)| Some((member, policy_of(&field.ty)?)));
    handles.next().filter(|_| handles.next().is_none())
}

fn policy_of(field: &Type) -> Option<&GenericArgument> {
    match field {
        // How a type arrives through a declarative macro.
        Type::Group(group) => policy_of(&group.elem),
        Type::Path(named) => {
            let handle = named.path.segments.last().filter(|last| last.ident == "PermDock")?;
            let PathArguments::AngleBracketed(arguments) = &handle.arguments else { return None };
            arguments.args.first()
        }
        _ => None,
    }
}
