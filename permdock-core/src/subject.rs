//! Who is asking.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::actor::Actor;
use crate::denial::Reason;
use crate::roles::{Claim, RoleSet};
use crate::vocabulary::Policy;

/// The caller of a check, as the app's authentication established it.
///
/// `define_permissions!` generates an alias of this type, so the parameter is never written.
pub struct Subject<V: Policy> {
    principal: Option<V::Principal>,
    /// Every role held in the active tenant, inherited and global ones included.
    pub(crate) roles: V::RoleSet,
    /// The roles that are also held in other tenants.
    pub(crate) global_roles: V::RoleSet,
    human: bool,
    /// Boxed, so that a plain subject is small and built without allocating.
    extras: Option<Box<Extras>>,
}

#[derive(Clone, Debug, Default)]
struct Extras {
    actor: Option<Actor>,
    scopes: Scopes,
}

#[derive(Clone, Debug, Default)]
enum Scopes {
    #[default]
    Unstated,
    All,
    Only(Vec<String>),
}

/// A principal by name, as requests record it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// The principal's id. With the issuer, it identifies a person.
    pub id: String,
    /// Who vouches for the id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
    /// The active tenant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
    /// The declared roles that the principal states, without inherited ones.
    pub roles: Vec<String>,
}

impl<V: Policy> Subject<V> {
    /// An authenticated principal. Role names that the vocabulary lacks hold nothing.
    #[inline]
    pub fn new(principal: V::Principal) -> Self {
        let (mut roles, mut global_roles) = (V::RoleSet::EMPTY, V::RoleSet::EMPTY);
        V::claims(&principal, |claim, global| {
            if let Some(role) = resolve::<V>(claim, global) {
                let holds = V::ROLES[usize::from(role)].holds;
                roles.add(holds);
                if global {
                    global_roles.add(holds);
                }
            }
        });
        Self { principal: Some(principal), roles, global_roles, human: false, extras: None }
    }

    /// Nobody: only `anyone()` rules apply.
    #[inline]
    pub fn anonymous() -> Self {
        let none = V::RoleSet::EMPTY;
        Self { principal: None, roles: none, global_roles: none, human: false, extras: None }
    }

    /// Marks the principal as a person, which answering an approval requires.
    ///
    /// An API key looks like any other user, so this is never assumed.
    #[must_use]
    #[inline]
    pub fn human(mut self) -> Self {
        self.human = true;
        self
    }

    /// Has `actor` act for the principal. It can do nothing until scopes are delegated to it.
    #[must_use]
    pub fn with_actor(mut self, actor: Actor) -> Self {
        self.extras.get_or_insert_default().actor = Some(actor);
        self
    }

    /// Limits the caller to these OAuth scopes, such as `payout:read`.
    #[must_use]
    pub fn with_scopes(mut self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        let scopes = scopes.into_iter().map(Into::into).collect();
        self.extras.get_or_insert_default().scopes = Scopes::Only(scopes);
        self
    }

    /// Delegates everything that the principal can do.
    #[must_use]
    pub fn with_all_scopes(mut self) -> Self {
        self.extras.get_or_insert_default().scopes = Scopes::All;
        self
    }

    /// The app's user, unless the subject is anonymous.
    #[inline]
    pub fn principal(&self) -> Option<&V::Principal> {
        self.principal.as_ref()
    }

    /// Who acts for the principal, if anyone does.
    pub fn actor(&self) -> Option<&Actor> {
        self.extras.as_ref()?.actor.as_ref()
    }

    /// Whether a person is calling, with no actor in between.
    pub fn is_human(&self) -> bool {
        self.human && self.principal.is_some() && self.actor().is_none()
    }

    /// The principal by name, unless the subject is anonymous.
    pub fn identity(&self) -> Option<Identity> {
        let principal = self.principal()?;
        let names = V::names(principal);
        let mut roles = Vec::new();
        V::claims(principal, |claim, global| {
            roles.extend(resolve::<V>(claim, global).map(|role| role_name::<V>(role).to_owned()));
        });
        roles.sort();
        roles.dedup();
        Some(Identity {
            id: names.id.to_string(),
            issuer: names.issuer.map(ToString::to_string),
            tenant: names.tenant.map(ToString::to_string),
            roles,
        })
    }

    /// Whether the role of this name is held in the active tenant, or else only globally.
    #[doc(hidden)]
    pub fn holds(&self, role: &str, in_tenant: bool) -> bool {
        let held = if in_tenant { &self.roles } else { &self.global_roles };
        V::role_named(role).is_some_and(|role| held.has(V::position_of(role)))
    }

    /// Why the caller may not use `scope` on the principal's behalf, if it may not.
    #[inline(always)]
    pub(crate) fn undelegated(&self, scope: &str) -> Option<Reason> {
        self.extras.as_ref()?.undelegated(scope)
    }
}

impl Extras {
    fn undelegated(&self, scope: &str) -> Option<Reason> {
        match &self.scopes {
            Scopes::Unstated if self.actor.is_some() => Some(Reason::NoDelegation),
            Scopes::Only(held) if !held.iter().any(|held| held == scope) => {
                Some(Reason::NotDelegated)
            }
            _ => None,
        }
    }
}

/// A global role counts only from the global field, so no tenant can hand it out by name.
#[inline]
pub(crate) fn resolve<V: Policy>(claim: Claim<'_>, global: bool) -> Option<u16> {
    let role = match claim {
        Claim::Position(role) => role,
        Claim::Name(name) => V::position_of(V::role_named(name)?),
    };
    (V::ROLES.get(usize::from(role))?.global == global).then_some(role)
}

pub(crate) fn role_name<V: Policy>(role: u16) -> &'static str {
    V::ROLES.get(usize::from(role)).map_or("", |role| role.name)
}

impl<V: Policy<Principal: Clone>> Clone for Subject<V> {
    fn clone(&self) -> Self {
        Self { principal: self.principal.clone(), extras: self.extras.clone(), ..*self }
    }
}

/// Prints names only: the app's user type may hold secrets.
impl<V: Policy> fmt::Debug for Subject<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subject")
            .field("principal", &self.identity())
            .field("actor", &self.actor())
            .field("human", &self.human)
            .finish_non_exhaustive()
    }
}
