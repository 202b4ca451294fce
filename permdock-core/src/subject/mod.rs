//! Who is asking: the principal, with its roles, memberships, actor and sign-in.
//! It may use `table` and the folders below it.

pub(crate) mod actor;
pub(crate) mod assurance;
pub(crate) mod circumstances;
pub(crate) mod custom_role;
pub(crate) mod held_roles;
pub(crate) mod identity;
pub(crate) mod membership;
pub(crate) mod token_claims;

use std::fmt;
use std::sync::Arc;

use self::actor::Actor;
use self::assurance::Assurance;
use self::circumstances::{Circumstances, Emergency, Scopes};
use self::custom_role::CustomRole;
use self::identity::{Caller, Identity};
use self::membership::{Membership, Via};
use crate::outcome::denial::Reason;
use crate::table::roles::{Claim, Kind, RoleSet};
use crate::table::vocabulary::{Policy, role_name};
use crate::util::label::cut;

/// The caller of a check, as the app's authentication established it.
///
/// `define_permissions!` generates an alias of this type, so the parameter is never written.
pub struct Subject<V: Policy> {
    principal: Option<V::Principal>,
    /// Every role and plan that the principal's own fields give it, inherited ones included.
    pub(crate) roles: V::RoleSet,
    /// The roles that are also held in other tenants.
    pub(crate) global_roles: V::RoleSet,
    nature: Nature,
    /// Boxed, so that a plain subject is small and built without allocating.
    pub(crate) circumstances: Option<Box<Circumstances>>,
}

/// Whether the principal is known to be a person. It fills a whole word for speed: a `Result` or
/// `Poll` around a subject stores its tag in this field, and a one-byte tag makes every move of it
/// unaligned.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
enum Nature {
    Unstated,
    Human,
}

impl<V: Policy> Subject<V> {
    /// An authenticated principal. Role names that the vocabulary lacks hold nothing.
    #[inline]
    pub fn new(principal: V::Principal) -> Self {
        let (mut roles, mut global_roles) = (V::RoleSet::EMPTY, V::RoleSet::EMPTY);
        V::claims(&principal, |claim, kind| {
            if let Some(role) = resolve::<V>(claim, kind) {
                let holds = V::ROLES[usize::from(role)].holds;
                roles.add(holds);
                if kind == Kind::Global {
                    global_roles.add(holds);
                }
            }
        });
        Self {
            principal: Some(principal),
            roles,
            global_roles,
            nature: Nature::Unstated,
            circumstances: None,
        }
    }

    /// Nobody: only `anyone()` rules apply.
    #[inline]
    pub fn anonymous() -> Self {
        let none = V::RoleSet::EMPTY;
        Self {
            principal: None,
            roles: none,
            global_roles: none,
            nature: Nature::Unstated,
            circumstances: None,
        }
    }

    /// Marks the principal as a person, which answering an approval requires.
    ///
    /// An API key looks like any other user, so this is never assumed.
    #[must_use]
    #[inline]
    pub fn human(mut self) -> Self {
        self.nature = Nature::Human;
        self
    }

    /// Has `actor` act for the principal. It can do nothing until scopes are delegated to it.
    #[must_use]
    pub fn with_actor(self, actor: Actor) -> Self {
        self.with(|known| known.actor = Some(actor))
    }

    /// Limits the caller to these OAuth scopes, such as `payout:read`. Answering a request for
    /// approval then needs the scope `approvals:answer`.
    #[must_use]
    pub fn with_scopes(self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with(|known| known.scopes = Scopes::Only(scopes.into_iter().map(Into::into).collect()))
    }

    /// Delegates everything that the principal can do.
    #[must_use]
    pub fn with_all_scopes(self) -> Self {
        self.with(|known| known.scopes = Scopes::All)
    }

    /// Limits the caller to the permissions marked `#[read_only]`, whatever its scopes.
    #[must_use]
    pub fn read_only(self) -> Self {
        self.with(|known| known.read_only = true)
    }

    /// Says how the principal signed in, for `assurance(…)`.
    #[must_use]
    pub fn with_assurance(self, assurance: Assurance) -> Self {
        self.with(|known| known.assurance = assurance)
    }

    /// Gives conditions their fourth parameter. Without it, one that reads it fails closed.
    #[must_use]
    pub fn with_context(self, context: V::Context) -> Self
    where
        V::Context: Send + Sync,
    {
        self.with(|known| known.context = Some(Arc::new(context)))
    }

    /// Invokes the `break_glass` rules. The reason comes back as an obligation, and is in the event.
    #[must_use]
    pub fn break_glass(self, purpose: impl Into<String>, reason: impl Into<String>) -> Self {
        self.with(|known| {
            known.emergency = Some(Emergency { purpose: purpose.into(), reason: reason.into() })
        })
    }

    /// Gives the principal's memberships, of which those in the active tenant count.
    ///
    /// From then on, the principal belongs to its active tenant only as far as one of them says
    /// so. A caller may therefore choose the active tenant. Under `roles: none`, that also holds
    /// without this call.
    #[must_use]
    pub fn with_memberships(self, memberships: impl IntoIterator<Item = Membership>) -> Self {
        self.with_elevations(memberships).with(|known| known.needs_membership = V::MULTI_TENANT)
    }

    /// Adds the memberships that activations led to, for a principal whose own fields already
    /// vouch for its tenant. Otherwise pass them to [`with_memberships`](Self::with_memberships).
    #[must_use]
    pub fn with_elevations(self, memberships: impl IntoIterator<Item = Membership>) -> Self {
        let tenant = self.tenant();
        let belongs = tenant.is_some() == V::MULTI_TENANT;
        let here =
            memberships.into_iter().filter(|membership| belongs && membership.tenant == tenant);
        self.with(|known| {
            known.memberships.extend(here);
            // Support staff belong to the tenant only while their membership lasts.
            known.needs_membership |=
                known.memberships.iter().any(|one| one.via == Some(Via::Support));
        })
    }

    /// Gives meaning to the custom role names that the principal or its memberships state. Those
    /// of other tenants are ignored.
    #[must_use]
    pub fn with_custom_roles<'a>(self, roles: impl IntoIterator<Item = &'a CustomRole<V>>) -> Self {
        let tenant = self.tenant();
        let here = roles
            .into_iter()
            .map(|role| &role.definition)
            .filter(|role| !V::MULTI_TENANT || Some(&role.tenant) == tenant.as_ref());
        self.with(|known| known.custom_roles.extend(here.cloned()))
    }

    /// The app's user, unless the subject is anonymous.
    #[inline]
    pub fn principal(&self) -> Option<&V::Principal> {
        self.principal.as_ref()
    }

    /// Who acts for the principal, if anyone does.
    pub fn actor(&self) -> Option<&Actor> {
        self.circumstances.as_ref()?.actor.as_ref()
    }

    /// Whether a person is calling, with no actor in between.
    pub fn is_human(&self) -> bool {
        self.nature == Nature::Human && self.principal.is_some() && self.actor().is_none()
    }

    /// The principal by name, unless the subject is anonymous.
    pub fn identity(&self) -> Option<Identity> {
        let names = V::names(self.principal()?);
        let mut roles = Vec::new();
        self.each_stated_role(|name, meaning, membership| {
            let tenant_wide = membership.is_none_or(|one| one.team.is_none() && one.row.is_none());
            roles.extend((tenant_wide && meaning != Meaning::Unknown).then(|| name.to_owned()));
        });
        roles.sort();
        roles.dedup();
        let name = names.name.map(ToString::to_string).filter(|name| !name.trim().is_empty());
        Some(Identity {
            id: names.id.to_string(),
            name: name.map(|name| cut(&name).unwrap_or(name)),
            issuer: names.issuer.map(ToString::to_string),
            tenant: names.tenant.map(ToString::to_string),
            roles,
        })
    }

    /// The role names, stated for the active tenant, that are neither declared nor custom roles.
    pub fn unknown_roles(&self) -> Vec<String> {
        let mut unknown = Vec::new();
        self.each_stated_role(|name, meaning, _| {
            unknown.extend((meaning == Meaning::Unknown).then(|| name.to_owned()))
        });
        unknown.sort();
        unknown.dedup();
        unknown
    }

    #[doc(hidden)]
    pub fn caller(&self) -> Caller {
        Caller { principal: self.identity(), actor: self.actor().cloned() }
    }

    #[doc(hidden)]
    pub fn assurance(&self) -> Option<&Assurance> {
        self.circumstances.as_ref().map(|known| &known.assurance)
    }

    /// Why the caller may not use `scope` on the principal's behalf, if it may not.
    #[doc(hidden)]
    #[inline(always)]
    pub fn undelegated(&self, scope: &str, only_reads: bool) -> Option<Reason> {
        self.circumstances.as_ref()?.undelegated(scope, only_reads)
    }

    /// Visits each role name with the membership that states it, if the principal does not.
    pub(crate) fn each_stated_role<'a>(
        &'a self,
        visit: impl FnMut(&str, Meaning, Option<&'a Membership>),
    ) {
        self.each_role_among(self.memberships().iter(), visit);
    }

    /// The memberships in the active tenant.
    pub(crate) fn memberships(&self) -> &[Membership] {
        self.circumstances.as_ref().map_or(&[], |known| &known.memberships)
    }

    /// The principal's role names, and those of these memberships.
    pub(crate) fn each_role_among<'a>(
        &self,
        memberships: impl Iterator<Item = &'a Membership>,
        mut visit: impl FnMut(&str, Meaning, Option<&'a Membership>),
    ) {
        let known = self.circumstances.as_deref();
        let mut stated = |claim: Claim<'_>, kind, membership| {
            let name = match claim {
                Claim::Position(role) => role_name(V::ROLES, role),
                Claim::Name(name) => name,
            };
            let is_custom = || {
                kind == Kind::Tenant && known.is_some_and(|known| known.custom_role(name).is_some())
            };
            match resolve::<V>(claim, kind) {
                _ if kind == Kind::Plan => {}
                Some(role) => visit(name, Meaning::Declared(role), membership),
                None if is_custom() => visit(name, Meaning::Custom, membership),
                None => visit(name, Meaning::Unknown, membership),
            }
        };
        let Some(principal) = self.principal() else {
            return;
        };
        V::claims(principal, |claim, kind| stated(claim, kind, None));
        for membership in memberships {
            membership
                .roles
                .iter()
                .for_each(|name| stated(Claim::Name(name), Kind::Tenant, Some(membership)));
        }
    }

    fn tenant(&self) -> Option<String> {
        V::names(self.principal()?).tenant.map(ToString::to_string)
    }

    fn with(mut self, change: impl FnOnce(&mut Circumstances)) -> Self {
        change(self.circumstances.get_or_insert_default());
        self
    }
}

/// What a stated role name stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    Declared(u16),
    Custom,
    Unknown,
}

/// The position of a stated role, if it is declared as this kind. So a tenant cannot hand out a
/// global role by putting its name among the tenant's roles.
#[inline]
pub(crate) fn resolve<V: Policy>(claim: Claim<'_>, kind: Kind) -> Option<u16> {
    let role = match claim {
        Claim::Position(role) => role,
        Claim::Name(name) => V::position_of(name, kind == Kind::Plan)?,
    };
    (V::ROLES.get(usize::from(role))?.kind == kind).then_some(role)
}

impl<V: Policy<Principal: Clone>> Clone for Subject<V> {
    fn clone(&self) -> Self {
        Self {
            principal: self.principal.clone(),
            circumstances: self.circumstances.clone(),
            ..*self
        }
    }
}

/// Prints names only: the app's user type may hold secrets.
impl<V: Policy> fmt::Debug for Subject<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subject")
            .field("principal", &self.identity())
            .field("actor", &self.actor())
            .field("human", &(self.nature == Nature::Human))
            .finish_non_exhaustive()
    }
}
