//! Fixtures that the test suites share.

mod client;
mod controls;
pub mod database;
pub mod lab;
pub mod logs;
mod payouts_app;
mod server;
pub mod stores;
pub mod wiki;

pub use client::{Answer, Ask, Call};
pub use controls::{FaultyRelations, FaultyStore, Health, Switch, after};
pub use payouts_app::Payouts;
pub use permdock_approvals::testing::Clock;
pub use server::{Framework, Server, run_case};

/// Compiles and runs the examples in the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    mod readme {}

    #[doc = include_str!("../../docs/tutorial.md")]
    mod tutorial {}

    #[doc = include_str!("../../docs/policy.md")]
    mod policy {}

    #[doc = include_str!("../../docs/decisions.md")]
    mod decisions {}

    #[doc = include_str!("../../docs/testing.md")]
    mod testing {}

    #[doc = include_str!("../../docs/tenancy.md")]
    mod tenancy {}

    #[doc = include_str!("../../docs/approvals.md")]
    mod approvals {}

    #[doc = include_str!("../../docs/workflow.md")]
    mod workflow {}

    #[doc = include_str!("../../docs/relations.md")]
    mod relations {}

    #[doc = include_str!("../../docs/filters.md")]
    mod filters {}

    #[doc = include_str!("../../docs/tool-rules.md")]
    mod tool_rules {}

    #[doc = include_str!("../../docs/http.md")]
    mod http {}

    #[doc = include_str!("../../docs/several-rows.md")]
    mod several_rows {}

    #[doc = include_str!("../../docs/buttons.md")]
    mod buttons {}

    #[doc = include_str!("../../docs/adopting.md")]
    mod adopting {}

    #[doc = include_str!("../../docs/openapi.md")]
    mod openapi {}

    #[doc = include_str!("../../docs/authzen.md")]
    mod authzen {}

    #[doc = include_str!("../../docs/mcp.md")]
    mod mcp {}

    #[doc = include_str!("../../docs/limits.md")]
    mod limits {}

    #[doc = include_str!("../../docs/grant-terms.md")]
    mod grant_terms {}

    #[doc = include_str!("../../docs/migrating.md")]
    mod migrating {}

    #[doc = include_str!("../../docs/elevated-access.md")]
    mod elevated_access {}

    #[doc = include_str!("../../docs/agents.md")]
    mod agents {}

    #[doc = include_str!("../../docs/events.md")]
    mod events {}

    #[doc = include_str!("../../docs/notifications.md")]
    mod notifications {}

    #[doc = include_str!("../../docs/operating.md")]
    mod operating {}

    #[doc = include_str!("../../docs/stores.md")]
    mod stores {}

    #[doc = include_str!("../../docs/evidence.md")]
    mod evidence {}

    #[doc = include_str!("../../docs/review.md")]
    mod review {}
}
