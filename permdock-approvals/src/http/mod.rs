//! HTTP, free of any framework's types. The adapters only translate to and from it.

pub(crate) mod access;
mod approver;
mod arguments;
#[cfg(feature = "authzen")]
pub mod authzen;
mod body;
mod check;
mod cross_site;
mod endpoint;
mod exchange;
mod guard;
mod inbox;
mod input;
mod layer;
pub(crate) mod manifest;
mod multipart;
#[cfg(feature = "utoipa")]
pub(crate) mod openapi;
mod passed;
mod permit;
mod problems;
mod protect;
mod query;
mod rejection;
mod reply;
mod stacking;
mod tape;
pub mod tool;
mod watch;

pub use bytes::Bytes;
pub use serde::de::DeserializeOwned;

pub use self::approver::serve;
pub use self::arguments::presented;
pub use self::check::{Checked, NotAPermit, Parameter, check};
pub use self::endpoint::{ENDPOINTS, Endpoint};
pub use self::exchange::{BodyError, Exchange};
pub use self::guard::{GuardShare, Guarded, define_guard, define_refused};
pub use self::input::read_body;
pub use self::layer::{Entered, Exit, Involved, Left, enter_layer};
pub use self::manifest::Manifest;
pub use self::passed::Passed;
pub use self::permit::*;
#[doc(hidden)]
pub use self::problems::{ReceivedProblem, RequestRef};
pub use self::problems::{Responder, invalid, misconfigured, no_permit};
pub use self::protect::{check_request, refuse_inside_asking_layer};
pub use self::rejection::rejected_by;
pub use self::reply::Reply;
pub(crate) use self::stacking::AskingLayers;
pub use self::stacking::{Layered, Passage, Stack};
pub use self::tape::Tape;
pub use self::watch::{CUT_OFF, Watch};
