//! The HTTP contract. A case is written once, and `on_both!` runs it against each adapter.

mod answers;
mod approvers;
mod attributes;
mod bad_input;
mod batches;
mod binding;
mod fields;
mod guard;
mod history;
mod layers;
mod memberships;
mod outages;
mod parity;
mod quotas;
mod races;
mod receipts;
mod relations;
mod remedies;
mod requesters;
mod resuming;
mod routers;
mod stacking;
mod terms;
mod waiting;
mod wiring;
mod withdrawing;
