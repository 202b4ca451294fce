//! The policy and the domain of a payouts service, free of any web framework.

mod db;
pub mod demo;
mod model;
mod policy;

pub use db::{Db, Error, Transaction};
pub use model::{NewPayout, NewRefund, Payout, PayoutChange, Refund, User};
pub use policy::{All, Role, Subject, gate, payout, refund, tool};
