//! Emits the `Role` enum and the table of what each role holds.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::model::Role;

pub fn declaration(roles: &[Role]) -> TokenStream {
    let variants = roles.iter().enumerate().map(|(position, Role { declared, .. })| {
        let (ident, cfg) = (&declared.ident, &declared.attributes.cfg);
        let docs = declared.attributes.docs_or(&format!("The role `{}`.", declared.wire_name()));
        let position = Literal::usize_unsuffixed(position);
        quote!(#cfg #docs #ident = #position)
    });
    quote! {
        /// The roles of this policy. It prints, parses and serialises as its wire name.
        #[derive(
            ::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::hash::Hash,
            ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::cmp::PartialOrd, ::core::cmp::Ord,
        )]
        pub enum Role { #(#variants),* }
    }
}

/// The items of `Policy` that concern roles.
pub fn policy_items(roles: &[Role]) -> TokenStream {
    let words = roles.len().div_ceil(64).max(1);
    let has_global_roles = roles.iter().any(|role| role.global);
    let infos = roles.iter().map(|Role { declared, global, holds, .. }| {
        let (name, description) = (declared.wire_name(), declared.attributes.description());
        quote!(__permdock::RoleInfo {
            name: #name, description: #description, global: #global, holds: &[#(#holds),*],
        })
    });
    let arms = roles.iter().map(|Role { declared, .. }| {
        let (ident, cfg, name) = (&declared.ident, &declared.attributes.cfg, declared.wire_name());
        quote!(#cfg #name => ::core::option::Option::Some(Role::#ident),)
    });
    quote! {
        type Role = Role;
        type RoleSet = [u64; #words];
        const ROLES: &'static [__permdock::RoleInfo] = &[#(#infos),*];
        const HAS_GLOBAL_ROLES: bool = #has_global_roles;

        #[inline]
        fn role_named(__name: &str) -> ::core::option::Option<Role> {
            match __name {
                #(#arms)*
                _ => ::core::option::Option::None,
            }
        }

        #[inline]
        fn position_of(__role: Role) -> u16 {
            __role as u16
        }
    }
}
