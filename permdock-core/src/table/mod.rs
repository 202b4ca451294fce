//! A policy as data: the traits of a vocabulary, and the rules with their grantees and terms.
//! It may use `condition`, `outcome`, `canonical`, `serde_internals` and `util`.

pub(crate) mod features;
pub(crate) mod needs;
pub(crate) mod relations;
pub(crate) mod roles;
pub(crate) mod row_id;
pub(crate) mod rule;
pub(crate) mod shape;
pub(crate) mod tenant_rule;
pub(crate) mod vocabulary;
