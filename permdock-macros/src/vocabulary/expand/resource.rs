//! Emits a resource's module, and the implementations for its wildcard and its actions.

use proc_macro2::TokenStream;
use quote::quote;

use super::columns;
use super::field_names;
use super::input;
use super::relations;
use super::shared::{carries, name, optional_name, own_rules, same_tenant};
use crate::common::field::Field;
use crate::common::shown;
use crate::common::spans::located;
use crate::vocabulary::model::{Action, Elevation, Resource, Vocabulary};

pub fn module(resource: &Resource) -> TokenStream {
    let (module, attributes) = (&resource.declared.ident, &resource.declared.attributes);
    let name = resource.declared.wire_name();
    let derive = quote!(#[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]);
    let actions = resource.actions.iter().map(|Action { declared, .. }| {
        let (ident, cfg) = (&declared.ident, &declared.attributes.cfg);
        let docs = declared
            .attributes
            .docs_or(&format!("The permission `{name}.{}`.", declared.wire_name()));
        quote!(#cfg #docs #derive pub struct #ident;)
    });
    let relations = relations::declarations(resource);
    let (cfg, docs) =
        (&attributes.cfg, attributes.docs_or(&format!("The permissions on `{name}`.")));
    quote! {
        #cfg #docs
        #[allow(dead_code, unreachable_pub)]
        pub mod #module {
            /// Every permission on this resource.
            #derive
            pub struct All;
            #(#actions)*
            #relations
        }
    }
}

pub fn implementations(resource: &Resource, vocabulary: &Vocabulary) -> TokenStream {
    let (module, cfg) = (&resource.declared.ident, &resource.declared.attributes.cfg);
    let wildcard = quote!(#module::All);
    let carries = resource.row.as_ref().map(|row| carries(&wildcard, row));
    let row = match resource.row {
        Some(_) => quote!(<Self as __permdock::Carries>::Type),
        None => quote!(()),
    };
    let all_on_rows = resource.row.is_some() && resource.actions.iter().all(|action| action.on_row);
    let shape = shape(all_on_rows, false);
    let versioned = resource.version.is_some() || !resource.complete;
    let rules = own_rules();
    let (wire_name, relations) =
        (resource.declared.wire_name(), relations::implementations(resource));
    let row_fields = field_names::of_row(resource);
    let resource_items = resource_items(resource, vocabulary);
    let actions = resource.actions.iter().map(|action| permission(action, resource, vocabulary));
    quote! {
        #cfg
        const _: () = {
            #carries
            impl __permdock::Target for #wildcard {
                #row_fields
                type Policy = All;
                type Row = #row;
                type Input = ();
                type Shape = #shape;
                type Needs = __permdock::Needs<0>;
                #rules
                const RESOURCE: &'static str = #wire_name;
                const VERSIONED: bool = #versioned;
                const WIDER: [&'static [__permdock::Rule]; 2] = [<All as __permdock::Target>::RULES, &[]];
                const COVERS: &'static [__permdock::ResourceInfo] = &[<Self as __permdock::Resource>::INFO];
            }
            impl __permdock::Resource for #wildcard { #resource_items }
            #[diagnostic::do_not_recommend]
            impl __permdock::Wildcard for #wildcard {
                fn each_covered(__visitor: &mut impl __permdock::ResourceVisitor<All>) { __visitor.visit::<Self>() }
            }
            #relations
            #(#actions)*
        };
    }
}

fn resource_items(resource: &Resource, vocabulary: &Vocabulary) -> TokenStream {
    let module = &resource.declared.ident;
    let (wire_name, description) =
        (resource.declared.wire_name(), resource.declared.attributes.description());
    let (infos, visits): (Vec<_>, Vec<_>) = (resource.actions.iter())
        .map(|Action { declared, .. }| {
            let (ident, cfg) = (&declared.ident, &declared.attributes.cfg);
            let description = declared.attributes.description();
            (
                quote!(#cfg __permdock::PermissionInfo::of::<#module::#ident>(#description)),
                quote!(#cfg __visitor.visit::<#module::#ident>();),
            )
        })
        .unzip();
    let row = quote!(__row);
    let names = (!resource.id.is_empty()).then(|| {
        let id = row_id(&row, &resource.id);
        let tenant = optional_name(&row, resource.tenant_field());
        let team = optional_name(&row, resource.team.as_ref());
        let version = optional_name(&row, resource.version.as_ref());
        quote! {
            fn names(__row: &Self::Row) -> __permdock::RowNames<'_> {
                __permdock::RowNames { id: ::core::option::Option::Some(#id), tenant: #tenant, team: #team, version: #version }
            }
        }
    });
    let in_tenant = same_tenant(&row, resource.tenant_field(), vocabulary).map(|same| {
        quote! {
            const TENANT_SCOPED: bool = true;

            #[inline]
            fn in_tenant(__row: &Self::Row, __principal: &__permdock::PrincipalOf<Self>) -> bool { #same }
        }
    });
    let (hidden, graph) = (resource.hidden, relations::resource_items(resource, vocabulary));
    let columns = cfg!(feature = "sea-query").then(|| columns::columns(resource, vocabulary));
    quote! {
        #columns
        const HIDDEN: bool = #hidden;
        #graph
        const INFO: __permdock::ResourceInfo = __permdock::ResourceInfo {
            name: #wire_name,
            description: #description,
            rules: <Self as __permdock::Target>::RULES,
            permissions: &[#(#infos),*],
            graph: Self::GRAPH,
        };

        fn each_permission(__visitor: &mut impl __permdock::PermissionVisitor<Self>) { #(#visits)* }
        #names
        #in_tenant
    }
}

fn row_id(row: &TokenStream, fields: &[Field]) -> TokenStream {
    let parts: Vec<_> = fields.iter().map(|field| name(row, field)).collect();
    match &parts[..] {
        [only] => quote!(__permdock::RowId::One(#only)),
        _ => quote! {
            __permdock::RowId::Several(#row, |#row, __out| {
                let #row: &Self::Row = #row.downcast_ref().ok_or(::core::fmt::Error)?;
                __permdock::join_id(__out, &[#(#parts),*])
            })
        },
    }
}

fn permission(action: &Action, resource: &Resource, vocabulary: &Vocabulary) -> TokenStream {
    let (module, ident) = (&resource.declared.ident, &action.declared.ident);
    let (path, cfg) = (quote!(#module::#ident), &action.declared.attributes.cfg);
    let (resource_name, action_name) = (resource.declared.wire_name(), action.declared.wire_name());
    let key = format!("{resource_name}.{action_name}");
    let scope = action.scope.clone().unwrap_or_else(|| format!("{resource_name}:{action_name}"));
    let carries = action.input.as_ref().map(|input| {
        let carries = carries(&path, input);
        quote!(#cfg #carries)
    });
    let input = match &action.input {
        Some(input) => located(input, quote!(<Self as __permdock::Carries>::Type)),
        None => quote!(()),
    };
    let shape = shape(action.on_row, action.input.is_some());
    let rules = own_rules();
    let input_items = input::items(action, resource, vocabulary);
    let rule_fields = action.rule_fields.as_ref().map(|fields| {
        let (labels, read) = (fields.iter().map(Field::label), shown::read(fields, &path));
        quote! {
            const RULE_FIELDS: ::core::option::Option<&'static [&'static str]> = ::core::option::Option::Some(&[#(#labels),*]);

            fn rule_fields(
                __given: &__permdock::GivenOf<'_, Self>,
                __values: __permdock::Values<'_>,
            ) -> ::core::result::Result<(), __permdock::Missing> #read
        }
    });
    let input_fields = field_names::of_input(action);
    let (marks, checks) = marks(action, &path);
    let wildcard = quote!(<#module::All as __permdock::Target>);
    quote! {
        #carries
        #cfg
        impl __permdock::Target for #path {
            type Policy = All;
            type Row = #wildcard::Row;
            type Input = #input;
            type Shape = #shape;
            type Needs = __permdock::Needs<{ __permdock::needs::<#path>() }>;
            #rules
            #rule_fields
            #input_fields
            const RESOURCE: &'static str = #resource_name;
            const VERSIONED: bool = #wildcard::VERSIONED;
            const WIDER: [&'static [__permdock::Rule]; 2] = [#wildcard::RULES, <All as __permdock::Target>::RULES];
        }
        #cfg
        #[diagnostic::do_not_recommend]
        impl __permdock::Permission for #path {
            const KEY: &'static str = #key;
            const SCOPE: &'static str = #scope;
            type Resource = #module::All;
            #input_items
            #(#marks)*
        }
        #(#cfg #checks)*
    }
}

/// The items of `Permission` that an action's attributes set, and the items that check them.
fn marks(action: &Action, path: &TokenStream) -> (Vec<TokenStream>, Vec<TokenStream>) {
    let (mut marks, mut checks) = (Vec::new(), Vec::new());
    let mut check = |at: &dyn quote::ToTokens, call| {
        let call = located(&at, call);
        checks.push(quote!(const _: () = #call;));
    };
    if action.read_only {
        marks.push(quote!(
            const READ_ONLY: bool = true;
        ));
    }
    if let Some(role) = &action.assignable_as {
        marks.push(quote!(const ASSIGNABLE_AS: ::core::option::Option<u16> = ::core::option::Option::Some(Role::#role as u16);));
        check(role, quote!(__permdock::check_assignable::<#path>(Role::#role as u16)));
    }
    if let Some(Elevation { role, longest, support }) = &action.elevation {
        let seconds = quote!({ const __LONGEST: &str = #longest; __LONGEST });
        marks.push(quote! {
            const ELEVATION: ::core::option::Option<__permdock::Elevation> = ::core::option::Option::Some(
                __permdock::Elevation { role: Role::#role as u16, longest: __permdock::seconds(#seconds), support: #support },
            );
        });
        check(longest, quote!(__permdock::check_duration(#seconds)));
        if *support {
            check(&action.declared.ident, quote!(__permdock::check_consent::<#path>()));
            check(&action.declared.ident, quote!(__permdock::check_support_staff::<#path>()));
        }
    }
    (marks, checks)
}

fn shape(has_row: bool, has_input: bool) -> TokenStream {
    match (has_row, has_input) {
        (true, false) => quote!(__permdock::OnRow),
        (true, true) => quote!(__permdock::OnRowWithInput),
        (false, false) => quote!(__permdock::OnCollection),
        (false, true) => quote!(__permdock::OnCollectionWithInput),
    }
}
