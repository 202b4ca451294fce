//! The AuthZEN Authorization API 1.0: other services ask what a subject may do.

mod action;
mod address;
mod inquiry;
mod pdp;
mod question;
mod service;

pub use self::pdp::{Entity, Pdp};
pub use self::service::{Endpoint, Service};
