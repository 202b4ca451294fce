//! The HTTP contract. A case is written once, and `on_both!` runs it against each adapter.

mod answers;
mod approvers;
mod attributes;
mod bad_input;
mod binding;
mod layers;
mod outages;
mod parity;
mod races;
mod resuming;
mod routers;
mod wiring;
