//! Fixtures that the test suites share.

mod client;
mod controls;
pub mod lab;
pub mod logs;
mod payouts_app;
mod server;

pub use client::{Answer, Ask, Call};
pub use controls::{Clock, FaultyStore, Health, Switch};
pub use payouts_app::Payouts;
pub use server::{Framework, Server, run_case};

#[cfg(doctest)]
#[doc = include_str!("../../docs/http.md")]
mod http_manual {}
