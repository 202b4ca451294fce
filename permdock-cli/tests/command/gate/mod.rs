//! `permdock run`, `hook` and `approvals`, against the payouts servers and scripted ones.
//!
//! Every command that could start is harmless. Denied commands are only given to the hook, which
//! never runs anything.
#![cfg(unix)]

mod approvals;
mod connection;
mod hook;
mod hook_held;
mod mock;
mod outages;
mod prompt;
mod run;
mod user;
