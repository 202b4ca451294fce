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
