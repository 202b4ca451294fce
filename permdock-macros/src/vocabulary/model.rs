//! A vocabulary as it was written.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr, Ident, Type};

use crate::common::attributes::Attributes;
use crate::common::field::Field;

#[derive(Default)]
pub struct Vocabulary {
    pub principal: Option<Principal>,
    /// Plans too: they share the bit set.
    pub roles: Vec<Role>,
    pub window: Option<Expr>,
    pub context: Option<Type>,
    pub resources: Vec<Resource>,
    /// Some mistake was reported, so the generated policy denies everything.
    pub broken: bool,
}

pub struct Principal {
    pub ty: Type,
    pub id: Option<Field>,
    pub name: Option<Field>,
    pub issuer: Option<Field>,
    pub tenant: Option<Field>,
    pub roles: Option<Field>,
    pub global_roles: Option<Field>,
    pub plans: Option<Field>,
    /// Whether every entry was read, so that a missing one really is missing.
    pub complete: bool,
}

impl Principal {
    /// The field that each kind of role is read from.
    pub fn role_fields(&self) -> [(Kind, Option<&Field>); 3] {
        [
            (Kind::Tenant, self.roles.as_ref()),
            (Kind::Global, self.global_roles.as_ref()),
            (Kind::Plan, self.plans.as_ref()),
        ]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Tenant,
    Global,
    Plan,
}

impl Kind {
    /// Its key, in the vocabulary and in the principal.
    pub fn key(self) -> &'static str {
        match self {
            Self::Tenant => "roles",
            Self::Global => "global_roles",
            Self::Plan => "plans",
        }
    }

    pub fn noun(self) -> &'static str {
        if self == Self::Plan { "plan" } else { "role" }
    }
}

impl ToTokens for Kind {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Tenant => quote!(__permdock::Kind::Tenant),
            Self::Global => quote!(__permdock::Kind::Global),
            Self::Plan => quote!(__permdock::Kind::Plan),
        });
    }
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
    pub kind: Kind,
    /// The role and all that it inherits, as the words of a bit set. Filled in by validation.
    pub holds: Vec<u64>,
}

pub struct Resource {
    pub declared: Declared,
    pub row: Option<Type>,
    /// One field, or the several of `id: (project, number)`.
    pub id: Vec<Field>,
    /// The field, or the word `none`.
    pub tenant: Option<Field>,
    pub team: Option<Field>,
    pub version: Option<Field>,
    pub hidden: bool,
    pub actions: Vec<Action>,
    pub relations: Vec<Relation>,
    pub links: Vec<Link>,
    pub complete: bool,
}

impl Resource {
    pub fn tenant_field(&self) -> Option<&Field> {
        self.tenant.as_ref().filter(|field| !field.is_none())
    }

    /// Whether an action, or the wildcard, has this name in the resource's module.
    pub fn has_target(&self, name: &Ident) -> bool {
        let name = name.unraw();
        name == "All" || self.actions.iter().any(|action| action.declared.ident.unraw() == name)
    }
}

pub struct Action {
    pub declared: Declared,
    pub on_row: bool,
    pub input: Option<Type>,
    pub input_tenant: Option<Field>,
    pub input_team: Option<Field>,
    pub read_only: bool,
    /// `#[scope = "…"]`.
    pub scope: Option<String>,
    /// `#[tenant_rules(…)]`.
    pub rule_fields: Option<Vec<Field>>,
    pub assignable_as: Option<Ident>,
    pub elevation: Option<Elevation>,
}

/// `#[activates(Role, "1h")]` or `#[support(Role, "1h")]`.
pub struct Elevation {
    pub role: Ident,
    pub longest: Expr,
    pub support: bool,
}

/// `Viewer = stored | row.author | Editor | folder.Viewer`.
pub struct Relation {
    pub declared: Declared,
    pub stored: bool,
    pub fields: Vec<Field>,
    pub siblings: Vec<Ident>,
    pub through: Vec<(Ident, Ident)>,
    /// Filled in by validation: the positions of itself and of the siblings that confer it.
    pub includes: Vec<u16>,
    /// Filled in by validation: each link's position, with the far relation's wire name.
    pub hops: Vec<(u16, String)>,
}

/// `folder: folder = row.folder_id`.
pub struct Link {
    pub declared: Declared,
    /// `None` if it could not be read.
    pub target: Option<Ident>,
    pub field: Option<Field>,
    /// Filled in by validation.
    pub target_name: String,
}
