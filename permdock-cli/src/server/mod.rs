//! The app's gate and approver routes, over HTTP.

mod client;
mod error;
mod gate;
mod requests;

pub(crate) use self::client::{Client, TOKEN_VARIABLE};
pub(crate) use self::error::{BadSetting, CallError};
pub(crate) use self::gate::{GateCall, Refusal, Spent, Ticket, Verdict};
pub(crate) use self::requests::{Fetched, ending};
