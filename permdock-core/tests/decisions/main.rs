//! Deciding and tokens, as an app calls them.
#![cfg(test)]

mod allocations;
mod approval_terms;
mod batches;
mod break_glass;
mod canonical;
mod context;
mod custom_roles;
mod delegation;
mod elevation;
mod explain;
mod fail_closed;
mod field_grants;
mod field_types;
mod fingerprints;
mod grantees;
mod hidden_fields;
mod large;
mod memberships;
mod no_memberships;
mod obligations;
mod payouts_policy;
mod plans;
mod read_only;
mod reasons;
mod renamed_fields;
mod sign_in;
mod support;
mod tenants;
mod timestamps;
mod token_claims;
mod tokens;
mod undeclared;
mod validity;
mod wildcards;
