//! A set of approvers, by name.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::table::roles::RoleInfo;
use crate::table::rule::{Clause, Demand};
use crate::table::vocabulary::role_name;

/// The people who meet all of these requirements. With none, any person of the tenant.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Signers {
    /// Roles to hold, by wire name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
    /// The person to be.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub users: Vec<NamedUser>,
    /// Permissions to hold, by key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub permissions: Vec<String>,
    /// Relations to have to the row.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub relations: Vec<NamedRelation>,
    /// How to have signed in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assurance: Vec<RequiredSignIn>,
}

/// One person.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NamedUser {
    /// The principal's id.
    pub id: String,
    /// Who vouches for the id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
}

/// A relation to a request's row, or to one that it links to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NamedRelation {
    /// The relation's wire name.
    pub name: String,
    /// The links to follow first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub through: Vec<String>,
}

/// The terms of an approver's `assurance(…)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RequiredSignIn {
    /// One of these classes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub acr: Vec<String>,
    /// All of these methods.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub amr: Vec<String>,
    /// At most this many seconds ago.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_age: Option<u32>,
}

impl Signers {
    /// `issuer` is the requester's, for named users that state none.
    pub(crate) fn named(clause: &Clause, roles: &[RoleInfo], issuer: Option<&str>) -> Self {
        let owned = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
        let users = clause.users.iter().map(|user| NamedUser {
            id: user.id.to_owned(),
            issuer: user.issuer.or(issuer).map(str::to_owned),
        });
        let mut signers = Self {
            roles: clause.roles.iter().map(|&role| role_name(roles, role).to_owned()).collect(),
            users: users.collect(),
            ..Self::default()
        };
        for demand in clause.demands {
            match *demand {
                Demand::Holder(key) => signers.permissions.push(key.to_owned()),
                Demand::Relation(relation) => signers.relations.push(NamedRelation {
                    name: relation.name.to_owned(),
                    through: owned(relation.through),
                }),
                Demand::Assurance(terms) => signers.assurance.push(RequiredSignIn {
                    acr: owned(terms.acr),
                    amr: owned(terms.amr),
                    max_age: terms.max_age,
                }),
                // The macro refuses a plan as an approver. Should one get here, the empty role
                // matches nobody.
                Demand::Plan(_) => signers.roles.push(String::new()),
            }
        }
        signers.and(&Self::default())
    }

    pub(crate) fn and(&self, other: &Self) -> Self {
        fn both<T: Clone + Ord>(own: &[T], other: &[T]) -> Vec<T> {
            sorted(own.iter().chain(other).cloned())
        }
        Self {
            roles: both(&self.roles, &other.roles),
            users: both(&self.users, &other.users),
            permissions: both(&self.permissions, &other.permissions),
            relations: both(&self.relations, &other.relations),
            assurance: both(&self.assurance, &other.assurance),
        }
    }

    /// Whether it is met by any person who signs in well enough.
    pub fn is_anybody(&self) -> bool {
        self.roles.is_empty()
            && self.users.is_empty()
            && self.permissions.is_empty()
            && self.relations.is_empty()
    }
}

pub(crate) fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<BTreeSet<T>>().into_iter().collect()
}

pub(crate) fn join<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// Reads `finance + the report's approver, signed in with mfa`.
impl fmt::Display for Signers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let users = self.users.iter().map(|user| user.id.clone());
        let holders = self.permissions.iter().map(|key| format!("a holder of {key}"));
        let relations = self.relations.iter().map(|relation| {
            format!("the {}", join(relation.through.iter().chain([&relation.name]), "'s "))
        });
        let who =
            join(users.chain(self.roles.iter().cloned()).chain(holders).chain(relations), " + ");
        f.write_str(if self.is_anybody() { "a person" } else { &who })?;
        self.assurance.iter().try_for_each(|sign_in| write!(f, " (signed in{sign_in})"))
    }
}

impl fmt::Display for RequiredSignIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.acr.is_empty() {
            write!(f, " at {}", self.acr.join(" or "))?;
        }
        if !self.amr.is_empty() {
            write!(f, " with {}", self.amr.join(" and "))?;
        }
        self.max_age.map_or(Ok(()), |seconds| write!(f, " in the last {seconds} s"))
    }
}
