//! Emits the `Role` and `Plan` enums, and the table of what each variant holds.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::vocabulary::model::{Kind, Role};

fn has_plans(roles: &[Role]) -> bool {
    roles.iter().any(|role| role.kind == Kind::Plan)
}

pub fn declarations(roles: &[Role]) -> TokenStream {
    let plans = has_plans(roles).then(|| declaration(&quote!(Plan), Kind::Plan, roles));
    let roles = declaration(&quote!(Role), Kind::Tenant, roles);
    quote!(#roles #plans)
}

fn declaration(name: &TokenStream, family: Kind, roles: &[Role]) -> TokenStream {
    let noun = family.noun();
    let members = roles.iter().enumerate().filter(|(_, role)| role.kind.noun() == noun);
    let (variants, arms): (Vec<_>, Vec<_>) = members
        .map(|(position, Role { declared, .. })| {
            let (ident, cfg, wire_name) =
                (&declared.ident, &declared.attributes.cfg, declared.wire_name());
            let docs = declared.attributes.docs_or(&format!("The {noun} `{wire_name}`."));
            let position = Literal::usize_unsuffixed(position);
            (
                quote!(#cfg #docs #ident = #position),
                quote!(#cfg #wire_name => ::core::option::Option::Some(Self::#ident),),
            )
        })
        .unzip();
    let docs =
        format!("The {noun}s of this policy. It prints, parses and serialises as its wire name.");
    quote! {
        #[doc = #docs]
        #[derive(
            ::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::hash::Hash,
            ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::cmp::PartialOrd, ::core::cmp::Ord,
        )]
        pub enum #name { #(#variants),* }

        impl #name {
            #[inline]
            fn __named(__name: &str) -> ::core::option::Option<Self> {
                match __name {
                    #(#arms)*
                    _ => ::core::option::Option::None,
                }
            }
        }
    }
}

pub fn implementations(roles: &[Role]) -> TokenStream {
    let (plan, plans) = match has_plans(roles) {
        true => (quote!(Plan), quote!(__permdock::implement_role!(Plan, All, PlanClaims);)),
        false => (quote!(__permdock::APlanDeclaredUnderPlansInDefinePermissions), quote!()),
    };
    quote! {
        __permdock::implement_role!(Role, All, Claims);
        #plans
        impl __permdock::HasPlans for All {
            type Plan = #plan;
        }
    }
}

/// The items of `Policy` that concern roles.
pub fn policy_items(roles: &[Role]) -> TokenStream {
    let words = roles.len().div_ceil(64).max(1);
    let has_global_roles = roles.iter().any(|role| role.kind == Kind::Global);
    let infos = roles.iter().map(|Role { declared, kind, holds, .. }| {
        let (name, description) = (declared.wire_name(), declared.attributes.description());
        quote!(__permdock::RoleInfo { name: #name, description: #description, kind: #kind, holds: &[#(#holds),*] })
    });
    let plan = match has_plans(roles) {
        true => quote!(Plan::__named(__name).map(|__plan| __plan as u16)),
        false => quote!(::core::option::Option::None),
    };
    quote! {
        type Role = Role;
        type RoleSet = [u64; #words];
        const ROLES: &'static [__permdock::RoleInfo] = &[#(#infos),*];
        const HAS_GLOBAL_ROLES: bool = #has_global_roles;

        #[inline]
        fn position_of(__name: &str, __is_plan: bool) -> ::core::option::Option<u16> {
            if __is_plan { #plan } else { Role::__named(__name).map(|__role| __role as u16) }
        }
    }
}
