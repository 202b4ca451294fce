//! Deciding and tokens, as an app calls them.

mod allocations;
mod approval_terms;
mod canonical;
mod delegation;
mod fail_closed;
mod field_types;
mod fingerprints;
mod grantees;
mod large;
mod payouts_policy;
mod support;
mod tenants;
mod tokens;
mod wildcards;
