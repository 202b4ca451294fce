//! The roles that a subject holds for one call, once its memberships and custom roles are counted.

use std::fmt::Display;

use super::circumstances::Circumstances;
use super::membership::{Membership, Via};
use super::{Meaning, Subject, resolve};
use crate::outcome::denial::Reason;
use crate::table::roles::{Claim, Kind, RoleSet};
use crate::table::row_id::RowId;
use crate::table::vocabulary::Policy;
use crate::util::display_eq::spells;

/// Where in the active tenant something happens, and when.
#[derive(Clone, Copy, Default)]
pub struct Place<'a> {
    /// The team that the row or the input belongs to.
    pub team: Option<&'a dyn Display>,
    /// The resource's name and the row's id.
    pub row: Option<(&'a str, RowId<'a>)>,
    /// In Unix seconds.
    pub now: i64,
    /// The permission's key, and the role that a custom role with it is decided as.
    pub assignable: Option<(&'static str, u16)>,
    /// Leaves out support access, which must not be used to gain more access or to approve for the
    /// tenant.
    pub members_only: bool,
    /// Leaves out activated roles, which must not be used to renew themselves or to activate
    /// another.
    pub activating: bool,
}

/// The roles that a subject holds in one [`Place`].
pub struct HeldRoles<V: Policy> {
    /// Roles and plans, inherited ones included.
    pub(crate) roles: V::RoleSet,
    /// Whether the subject belongs to its active tenant there.
    pub member: bool,
}

impl<V: Policy> HeldRoles<V> {
    /// Counts the principal's own roles, and those of each membership that holds in `place`.
    pub fn of(subject: &Subject<V>, place: Place<'_>) -> Self {
        Self::among(subject, place, subject.memberships().iter())
    }

    /// From the principal's own fields alone, without memberships or custom roles.
    #[inline(always)]
    pub(crate) fn plain(subject: &Subject<V>) -> Self {
        Self { roles: subject.roles, member: !V::NEEDS_MEMBERSHIP }
    }

    /// Like [`of`](Self::of), but looks only at `memberships`, which must include all that could
    /// hold in `place`.
    #[inline]
    pub(crate) fn among<'a>(
        subject: &Subject<V>,
        place: Place<'_>,
        memberships: impl Iterator<Item = &'a Membership> + Clone,
    ) -> Self {
        let mut held = Self::plain(subject);
        let Some(known) = subject.circumstances.as_deref() else {
            return held;
        };
        // With many memberships, formatting the team once is cheaper than doing so for each
        // comparison.
        let team = place.team.filter(|_| known.memberships.len() > 2).map(ToString::to_string);
        let holds = |one: &&Membership| {
            one.team.as_ref().zip(team.as_ref()).is_none_or(|(own, here)| own == here)
                && why_not_held(one, known, place).is_none()
        };
        let mut add = |role: u16| held.roles.add(V::ROLES[usize::from(role)].holds);
        subject.each_role_among(memberships.clone(), |name, meaning, membership| {
            match (meaning, place.assignable) {
                _ if membership.is_some_and(|membership| !holds(&membership)) => {}
                (Meaning::Declared(role), _) => add(role),
                (Meaning::Custom, Some((key, role)))
                    if known.custom_role(name).is_some_and(|custom| custom.keys.contains(&key)) =>
                {
                    add(role);
                }
                _ => {}
            }
        });
        let seated = memberships.clone().filter(|one| !one.seats.is_empty());
        let seats = seated.filter(holds).flat_map(|membership| &membership.seats);
        seats.filter_map(|plan| resolve::<V>(Claim::Name(plan), Kind::Plan)).for_each(add);
        // An activated role does not make its holder a member, so it ends with their ordinary
        // membership.
        let belongs =
            || memberships.clone().filter(holds).any(|one| one.via != Some(Via::Elevated));
        if (V::NEEDS_MEMBERSHIP || known.needs_membership) && !belongs() {
            return Self { roles: subject.roles, member: false };
        }
        Self { member: true, ..held }
    }

    /// Whether the declared role of this wire name is held.
    pub fn holds(&self, role: &str) -> bool {
        V::position_of(role, false).is_some_and(|role| self.roles.has(role))
    }
}

/// The names of the custom roles that the subject holds in `place`.
pub fn custom_roles<V: Policy>(subject: &Subject<V>, place: Place<'_>) -> Vec<String> {
    let mut held = Vec::new();
    if let Some(known) = subject.circumstances.as_deref() {
        subject.each_stated_role(|name, meaning, membership| {
            let holds = membership.is_none_or(|one| why_not_held(one, known, place).is_none());
            held.extend((meaning == Meaning::Custom && holds).then(|| name.to_owned()));
        });
    }
    held
}

/// Why a membership of the active tenant does not hold here, if it does not.
pub(crate) fn why_not_held(
    membership: &Membership,
    known: &Circumstances,
    place: Place<'_>,
) -> Option<Reason> {
    let is_support = membership.via == Some(Via::Support);
    let in_team = membership
        .team
        .as_ref()
        .is_none_or(|team| place.team.is_some_and(|here| spells(here, team)));
    let on_row = membership.row.as_ref().is_none_or(|(resource, id)| {
        place.row.is_some_and(|here| here.0 == resource && spells(&here.1, id))
    });
    let renews = place.activating && membership.via == Some(Via::Elevated);
    if !in_team || !on_row || renews || is_support && place.members_only {
        Some(Reason::Scope)
    } else if membership.until.is_some_and(|until| place.now >= until) {
        Some(Reason::ExpiredMembership)
    } else {
        (is_support && known.actor.is_none()).then_some(Reason::ActorRequired)
    }
}
