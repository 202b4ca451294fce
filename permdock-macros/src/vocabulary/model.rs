//! A vocabulary as it was written.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Expr, Ident, Type};

use crate::attributes::Attributes;
use crate::field::Field;

#[derive(Default)]
pub struct Vocabulary {
    pub principal: Option<Principal>,
    pub roles: Vec<Role>,
    pub window: Option<Expr>,
    pub resources: Vec<Resource>,
    /// Some mistake was reported, so the generated policy denies everything.
    pub broken: bool,
}

pub struct Principal {
    pub ty: Type,
    pub id: Option<Field>,
    pub issuer: Option<Field>,
    pub tenant: Option<Field>,
    pub roles: Option<Field>,
    pub global_roles: Option<Field>,
    /// Whether every entry was read, so that a missing one really is missing.
    pub complete: bool,
}

/// A Rust name with the attributes before it.
pub struct Declared {
    pub ident: Ident,
    pub attributes: Attributes,
}

impl Declared {
    pub fn wire_name(&self) -> String {
        match &self.attributes.name {
            Some(name) => name.value(),
            None => self.ident.unraw().to_string().to_snake_case(),
        }
    }

    /// The tokens that the wire name comes from.
    pub fn wire_source(&self) -> TokenStream {
        match &self.attributes.name {
            Some(name) => name.to_token_stream(),
            None => self.ident.to_token_stream(),
        }
    }
}

pub struct Role {
    pub declared: Declared,
    pub parents: Vec<Ident>,
    pub global: bool,
    /// The role and all that it inherits, as the words of a bit set. Filled in by validation.
    pub holds: Vec<u64>,
}

pub struct Resource {
    pub declared: Declared,
    pub row: Option<Type>,
    pub id: Option<Field>,
    /// The field, or the word `none`.
    pub tenant: Option<Field>,
    pub version: Option<Field>,
    pub actions: Vec<Action>,
    pub complete: bool,
}

impl Resource {
    pub fn tenant_field(&self) -> Option<&Field> {
        self.tenant.as_ref().filter(|field| field.to_token_stream().to_string() != "none")
    }
}

pub struct Action {
    pub declared: Declared,
    pub on_row: bool,
    pub input: Option<Type>,
    pub input_tenant: Option<Field>,
}
