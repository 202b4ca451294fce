//! Who may call a route.

use permdock_core::Permission;
use permdock_core::engine::{Resource, has_row};

/// How a route was declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// `#[public]`.
    Public,
    /// `#[protect]`, or a layer or middleware.
    #[non_exhaustive]
    Protected {
        /// The permission's key.
        permission: &'static str,
        /// The resource whose row the route's id names, if the permission takes a row.
        row: Option<&'static str>,
    },
    /// `#[protect]` with several rows, or with a `guard` list.
    #[non_exhaustive]
    Checked {
        /// The keys of the permissions that are all checked before the handler starts.
        before: &'static [&'static str],
        /// The keys of those that the handler asserts. It succeeds only if one was granted.
        inside: &'static [&'static str],
    },
    /// `#[observe]`: the permission is decided and recorded, and anyone may call the route.
    #[non_exhaustive]
    Observed {
        /// The permission's key.
        permission: &'static str,
    },
    /// The route that tells callers what they can do with some rows.
    Actions,
    /// One of the approver routes, which have rules of their own.
    Approvals,
    /// An AuthZEN endpoint, which says what others may do.
    #[non_exhaustive]
    AuthZen {
        /// The key of the permission that its callers need.
        permission: &'static str,
    },
}

impl Access {
    /// The access of a route that `P` protects.
    pub const fn of<P: Permission>() -> Self {
        let row = if has_row::<P>() { Some(P::Resource::INFO.name) } else { None };
        Self::Protected { permission: P::KEY, row }
    }
}
