//! Emits how a permission reads its input's tenant and team.

use proc_macro2::TokenStream;
use quote::quote;

use super::shared::{optional_name, same_tenant};
use crate::common::field::Field;
use crate::vocabulary::model::{Action, Resource, Vocabulary};

/// The items of `Permission` that concern the input.
pub fn items(action: &Action, resource: &Resource, vocabulary: &Vocabulary) -> Option<TokenStream> {
    action.input.as_ref()?;
    let (tenant, team) = (tenant(action, resource, vocabulary), team(action, resource));
    Some(quote! {
        const INPUT_READER: ::core::option::Option<__permdock::Reader> =
            __permdock::Input::<Self::Input>::READER;
        #tenant
        #team
    })
}

fn tenant(action: &Action, resource: &Resource, vocabulary: &Vocabulary) -> Option<TokenStream> {
    let Some(field) = &action.input_tenant else {
        // An activation's tenant has checks of its own.
        let path = resource.tenant_field().filter(|_| action.elevation.is_none())?.names();
        // A row's `meta.org` is often a plain `org` in its input, as it is in the principal.
        let plain = vocabulary.principal.as_ref()?.tenant.as_ref()?.names();
        let plain = (plain != path && path.ends_with(&plain)).then_some(plain);
        return Some(undeclared(&quote!(UNDECLARED_TENANT), [path].into_iter().chain(plain)));
    };
    let (owner, field) = (quote!(__input), stated(field)?);
    let same = same_tenant(&owner, Some(field), vocabulary)?;
    let tenant = optional_name(&owner, Some(field));
    Some(quote! {
        const INPUT_SCOPED: bool = true;

        #[inline]
        fn input_in_tenant(__input: &Self::Input, __principal: &__permdock::PrincipalOf<Self>) -> bool { #same }

        fn input_tenant(__input: &Self::Input) -> ::core::option::Option<&dyn ::core::fmt::Display> { #tenant }
    })
}

fn team(action: &Action, resource: &Resource) -> Option<TokenStream> {
    let Some(field) = &action.input_team else {
        // For a collection action, a team's role holds only if the input declares its `team` field,
        // so there is nothing to look for.
        let path = resource.team.as_ref().filter(|_| action.on_row)?.names();
        return Some(undeclared(&quote!(UNDECLARED_TEAM), [path].into_iter()));
    };
    let team = optional_name(&quote!(__input), Some(stated(field)?));
    Some(
        quote!(fn input_team(__input: &Self::Input) -> ::core::option::Option<&dyn ::core::fmt::Display> { #team }),
    )
}

fn stated(field: &Field) -> Option<&Field> {
    (!field.is_none()).then_some(field)
}

fn undeclared(constant: &TokenStream, paths: impl Iterator<Item = Vec<String>>) -> TokenStream {
    let paths = paths.filter(|path| !path.is_empty()).map(|path| quote!(&[#(#path),*]));
    quote!(const #constant: &'static [__permdock::Path] = &[#(#paths),*];)
}
