//! Stages, kinds of approver, tenants' rules and the upkeep of requests, against every store.

mod approvers;
mod model;
mod plans;
mod policy;
mod stages;
mod tenant_rules;
mod upkeep;
mod withdrawing;
mod world;
