//! HTTP, free of any framework's types. It may use every other module of this crate.
//!
//! An app does not need this module: it is what `permdock-axum` and `permdock-actix` are built on,
//! and what an adapter for another framework would use. Pin this crate's exact version in such an
//! adapter, since these items may change in any release.
//!
//! # Writing an adapter
//!
//! 1. Implement [`Exchange`] for the framework's request, and [`Provide`](crate::flow::Provide) for
//!    the way that it hands out app state. Translate a [`Reply`] into its response.
//! 2. Call [`define_refused!`], [`define_permit!`] and [`define_guard!`], and make extractors of the
//!    types that they define. Each adapter needs types of its own, because of the orphan rule.
//! 3. For a handler, call [`identify`], then [`grant_outright`](crate::flow::grant_outright), and
//!    if that is not enough [`check_request`]. Run the handler's other extractors, reading the body
//!    through [`Passed::watch`], and [`refresh`](Passed::refresh) if the call
//!    [is stale](Passed::is_stale). Then [`run`](Passed::run) the handler inside a
//!    [`Finishing`](crate::flow::Finishing).
//! 4. For middleware, call [`enter_layer`]. For several rows, start with [`Opened::of`], and for a
//!    route that is only observed with [`observe()`].
//! 5. Mount each of the [`ENDPOINTS`] on [`serve`], and record every route in a [`Manifest`].

pub(crate) mod access;
mod actions;
mod approver;
mod arguments;
#[cfg(feature = "authzen")]
pub mod authzen;
mod body;
mod builder;
mod check;
mod cross_site;
mod declaration;
mod endpoint;
mod exchange;
mod form;
mod guard;
mod inbox;
mod input;
mod layer;
pub(crate) mod manifest;
mod multipart;
mod observe;
#[cfg(feature = "utoipa")]
pub(crate) mod openapi;
mod passed;
mod permit;
mod problems;
mod protect;
mod query;
mod rejection;
mod reply;
mod responder;
mod several;
mod stacking;
mod tape;
pub mod tool;
mod watch;

pub use bytes::Bytes;
pub use permdock_core::engine::{Answers, HeldRow, Loaded};
pub use serde::de::DeserializeOwned;

pub use self::actions::{LoadPage, serve_actions};
pub use self::approver::serve;
pub use self::arguments::presented;
#[doc(hidden)]
pub use self::check::{AnyState, Checked, NotAPermit, Parameter, check, check_most};
pub use self::declaration::{Declaration, Listed, Routed, Selected};
pub use self::endpoint::{ENDPOINTS, Endpoint};
pub use self::exchange::{BodyError, Exchange};
pub use self::guard::{GuardRecord, GuardShare, Guarded, Held, define_guard, define_refused};
pub use self::input::read_body;
pub use self::layer::{Entered, Exit, Involved, Left, enter_layer};
pub use self::manifest::Manifest;
pub use self::observe::{conclude, observe};
pub use self::passed::Passed;
pub use self::permit::{AnyPermit, PermitFor, Permitted, define_permit};
pub use self::problems::{ProblemType, invalid, misconfigured, no_permit};
#[doc(hidden)]
pub use self::problems::{ReceivedProblem, RequestRef};
pub use self::protect::{check_request, identify, refuse_inside_asking_layer};
pub use self::rejection::rejected_by;
pub use self::reply::Reply;
pub use self::responder::{Rendered, RequestHead, Responder, is_success};
pub use self::several::{AllRows, Entries, Joint, Opened, Ready, Rows};
pub use self::stacking::Passage;
pub use self::tape::{Chunks, Tape};
pub use self::watch::{CUT_OFF, Watch};
