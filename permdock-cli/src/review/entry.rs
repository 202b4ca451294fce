//! One line of a report.

use serde::Serialize;

/// What is said of one permission, role, resource or route.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Entry<K> {
    pub(super) kind: K,
    pub(super) subject: String,
    pub(super) message: String,
}
