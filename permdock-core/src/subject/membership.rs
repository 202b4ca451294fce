//! Roles that hold in one tenant, team or row.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::table::vocabulary::Named;
use crate::util::unix_time::unix_seconds;

/// Roles that a principal holds in a tenant, or in one of its teams, or on one of its rows.
///
/// The app stores memberships and hands them to
/// [`Subject::with_memberships`](crate::Subject::with_memberships). PermDock never writes one.
///
/// ```
/// # use permdock_core::Membership;
/// # let next_week = std::time::SystemTime::now();
/// let memberships = [
///     Membership::of("acme").roles(["viewer"]),
///     Membership::of("acme").team("design").roles(["editor"]).until(next_week),
/// ];
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Membership {
    /// The tenant, unless the principal type has none.
    pub tenant: Option<String>,
    /// The one team whose rows it covers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// The resource's name and the id of the one row that it covers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row: Option<(String, String)>,
    /// The wire names of declared or custom roles.
    pub roles: Vec<String>,
    /// The wire names of the plans that this member has a seat on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seats: Vec<String>,
    /// The Unix second from which it no longer holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<i64>,
    /// How it came about, unless in the ordinary way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<Via>,
}

/// The kinds of elevated [`Membership`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    /// A member activated the role for a while.
    Elevated,
    /// The tenant consented to support access. It holds only for a subject with an actor.
    Support,
}

impl Membership {
    /// A membership of this tenant, without roles so far.
    pub fn of(tenant: impl ToString) -> Self {
        Self { tenant: Some(tenant.to_string()), ..Self::untenanted() }
    }

    /// A membership in an app whose principal has no tenant. In any other, it holds nothing.
    pub fn untenanted() -> Self {
        Self {
            tenant: None,
            team: None,
            row: None,
            roles: Vec::new(),
            seats: Vec::new(),
            until: None,
            via: None,
        }
    }

    /// Its roles: `Role`s, or names.
    pub fn roles(self, roles: impl IntoIterator<Item: ToString>) -> Self {
        Self { roles: roles.into_iter().map(|role| role.to_string()).collect(), ..self }
    }

    /// The plans that this member has a seat on: `Plan`s, or names.
    pub fn seats(self, plans: impl IntoIterator<Item: ToString>) -> Self {
        Self { seats: plans.into_iter().map(|plan| plan.to_string()).collect(), ..self }
    }

    /// Confines it to the rows, and the inputs, whose `team` field is this.
    pub fn team(self, team: impl ToString) -> Self {
        Self { team: Some(team.to_string()), ..self }
    }

    /// Confines it to one row, as in `.row(doc::All, 42)`.
    pub fn row<R: Named>(self, _resource: R, id: impl ToString) -> Self {
        Self { row: Some((R::NAME.to_owned(), id.to_string())), ..self }
    }

    /// Ends it at this time: a `SystemTime`, or what converts to one, such as a jiff `Timestamp`.
    pub fn until(self, end: impl TryInto<SystemTime>) -> Self {
        Self { until: Some(unix_seconds(end)), ..self }
    }
}
