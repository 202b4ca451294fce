//! The checks that the macros emit as `const` assertions, because they need the finished tables.

pub(super) mod approvers;
#[cfg(feature = "sea-query")]
pub(super) mod filter;
pub(super) mod grants;
pub(super) mod marks;
pub(super) mod quotas;
pub(super) mod rules;
pub(super) mod terms;
pub(super) mod validity;
