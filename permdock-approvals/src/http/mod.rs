//! The one HTTP flow, free of any framework's types. The adapters only translate to and from it.

mod approver;
mod arguments;
#[cfg(feature = "authzen")]
pub mod authzen;
mod body;
mod check;
mod cross_site;
mod endpoint;
mod exchange;
mod fetch;
mod flow;
mod guard;
mod inbox;
mod input;
#[cfg(feature = "utoipa")]
pub(crate) mod openapi;
mod permit;
mod problems;
mod query;
mod rejection;
mod reply;
mod surface;
mod tape;
pub mod tool;
mod transport;

pub use bytes::Bytes;
pub use serde::de::DeserializeOwned;

pub use self::approver::serve;
pub use self::check::{Checked, check};
pub use self::endpoint::{ENDPOINTS, Endpoint};
pub use self::exchange::{BodyError, Exchange};
pub use self::fetch::{Fetch, Provide};
pub use self::flow::authorize;
pub use self::guard::{Guarded, define_guard, define_refused};
pub use self::permit::*;
pub use self::problems::{invalid, misconfigured, no_permit};
pub use self::rejection::rejected_by;
pub use self::reply::Reply;
pub use self::surface::{Received, answer, receive};
pub use self::tape::Tape;
pub use crate::handle::{Attempt, Imposed, Presented};
pub use crate::manifest::Manifest;
pub use crate::stacking::{AskingLayer, Layered, Stack};
