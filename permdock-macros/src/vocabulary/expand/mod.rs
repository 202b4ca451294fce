//! Emits a vocabulary's public types and its implementation of `Policy`.

mod columns;
mod field_names;
mod input;
mod relations;
mod resource;
mod roles;
mod shared;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use self::shared::{carries, name, optional_name, own_rules};
use super::model::{Kind, Principal, Vocabulary};
use crate::common::field::Field;
use crate::common::spans::located;

pub fn vocabulary(vocabulary: &Vocabulary, core: &TokenStream) -> TokenStream {
    let roles = roles::declarations(&vocabulary.roles);
    let role_implementations = roles::implementations(&vocabulary.roles);
    let modules = vocabulary.resources.iter().map(resource::module);
    let resources =
        vocabulary.resources.iter().map(|resource| resource::implementations(resource, vocabulary));
    let (target, policy) = (target(vocabulary), policy(vocabulary));
    quote! {
        #(#modules)*
        #roles

        /// Every permission. As a type parameter, it names this policy.
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        pub struct All;

        /// The caller of a check under this policy.
        #[allow(dead_code)]
        pub type Subject = #core::Subject<All>;

        const _: () = {
            use #core::__private as __permdock;
            #[allow(unused_imports)]
            use __permdock::{AlwaysPresent as _, NotReadable as _, SingleRole as _, Unowned as _};

            #role_implementations
            #target
            #policy
            #(#resources)*
        };
    }
}

fn target(vocabulary: &Vocabulary) -> TokenStream {
    let rules = if vocabulary.broken {
        quote! {
            const RULES: &'static [__permdock::Rule] = &[__permdock::Rule::BROKEN];
            const CODE: &'static [__permdock::CodeOf<Self>] = &[__permdock::Code::NONE];
        }
    } else {
        own_rules()
    };
    let covers = vocabulary.resources.iter().map(|resource| {
        let (module, cfg) = (&resource.declared.ident, &resource.declared.attributes.cfg);
        quote!(#cfg <#module::All as __permdock::Resource>::INFO)
    });
    let fields = vocabulary.principal.as_ref().and_then(field_names::of_principal);
    quote! {
        impl __permdock::Target for All {
            #fields
            type Policy = Self;
            type Row = ();
            type Input = ();
            type Shape = __permdock::OnCollection;
            type Needs = __permdock::Needs<0>;
            const RESOURCE: &'static str = "";
            #rules
            const VERSIONED: bool = false;
            const WIDER: [&'static [__permdock::Rule]; 2] = [&[], &[]];
            const COVERS: &'static [__permdock::ResourceInfo] = &[#(#covers),*];
        }
        #[diagnostic::do_not_recommend]
        impl __permdock::Wildcard for All {
            fn each_covered(__visitor: &mut impl __permdock::ResourceVisitor<All>) { <All as __permdock::Policy>::each_resource(__visitor) }
        }
    }
}

fn policy(vocabulary: &Vocabulary) -> TokenStream {
    let principal = vocabulary.principal.as_ref();
    // An error in place of the type silences every error that would follow from it.
    let missing =
        "`define_permissions!` needs a principal, as in `principal: User { id: id, roles: roles }`";
    let ty = principal.map_or(quote!([(); ::core::compile_error!(#missing)]), |principal| {
        principal.ty.to_token_stream()
    });
    let carries = carries(&quote!(All), &ty);
    let roles = roles::policy_items(&vocabulary.roles);
    let (window, window_check) = match &vocabulary.window {
        Some(window) => {
            let check = located(window, quote!(__permdock::check_duration(__PERMDOCK_WINDOW)));
            (window.to_token_stream(), Some(quote!(const _: () = #check;)))
        }
        None => (quote!("1h"), None),
    };
    let multi_tenant = principal.is_some_and(|principal| principal.tenant.is_some());
    let needs_membership = multi_tenant
        && principal.and_then(|principal| principal.roles.as_ref()).is_some_and(Field::is_none);
    let (claims, names) = (principal.map(claims), names(principal));
    let visits = vocabulary.resources.iter().map(|resource| {
        let (module, cfg) = (&resource.declared.ident, &resource.declared.attributes.cfg);
        quote!(#cfg __visitor.visit::<#module::All>();)
    });
    let (context, context_items) = context(vocabulary);
    quote! {
        #carries
        #context_items
        const __PERMDOCK_WINDOW: &str = #window;
        #window_check

        impl __permdock::Policy for All {
            type Principal = <Self as __permdock::Carries>::Type;
            type Context = #context;
            #roles
            const WINDOW: u32 = __permdock::seconds(__PERMDOCK_WINDOW);
            const MULTI_TENANT: bool = #multi_tenant;
            const NEEDS_MEMBERSHIP: bool = #needs_membership;

            #[inline]
            #[allow(unused_mut)]
            fn claims(
                __principal: &Self::Principal,
                mut __visit: impl ::core::ops::FnMut(__permdock::Claim<'_>, __permdock::Kind),
            ) {
                #claims
            }

            fn each_resource(__visitor: &mut impl __permdock::ResourceVisitor<Self>) { #(#visits)* }

            #[inline]
            fn names(__principal: &Self::Principal) -> __permdock::PrincipalNames<'_> {
                #names
            }
        }
    }
}

/// The context's type, and the items that it needs.
fn context(vocabulary: &Vocabulary) -> (TokenStream, TokenStream) {
    let Some(context) = &vocabulary.context else {
        return (quote!(::core::convert::Infallible), quote!());
    };
    let (ty, carries) =
        (quote!(<Role as __permdock::Carries>::Type), carries(&quote!(Role), context));
    let items = quote! {
        #carries
        #[diagnostic::do_not_recommend]
        impl __permdock::HasContext for All {
            type Context = #ty;
        }
    };
    (ty, items)
}

fn claims(principal: &Principal) -> TokenStream {
    let loops = principal.role_fields().into_iter().filter_map(|(kind, field)| {
        let field = field.filter(|field| !field.is_none())?;
        let each = located(field, quote!(.iter()));
        let role = located(field, quote!(__role));
        let reader = if kind == Kind::Plan { quote!(PlanClaims) } else { quote!(Claims) };
        let claim = located(field, quote!(__permdock::#reader::<Self>::claim(#role)));
        Some(quote! {
            for #role in __principal.#field #each {
                __visit(#claim, #kind);
            }
        })
    });
    quote!(#(#loops)*)
}

fn names(principal: Option<&Principal>) -> TokenStream {
    let owner = quote!(__principal);
    let id = principal
        .and_then(|principal| principal.id.as_ref())
        .map_or(quote!(&""), |id| name(&owner, id));
    let name = optional_name(&owner, principal.and_then(|principal| principal.name.as_ref()));
    let issuer = optional_name(&owner, principal.and_then(|principal| principal.issuer.as_ref()));
    let tenant = optional_name(&owner, principal.and_then(|principal| principal.tenant.as_ref()));
    quote!(__permdock::PrincipalNames { id: #id, name: #name, issuer: #issuer, tenant: #tenant })
}
