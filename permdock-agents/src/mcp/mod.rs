//! Protects the tools of an [`rmcp`] server with a policy's permissions.
//!
//! Implement [`PermDockServer`] for the server, say who may call each of its tools with
//! [`Protected::builder`], and serve the result in its place.

mod approval;
mod builder;
mod handler;
mod layout;
mod permit;
mod protected;
mod row;
mod server;
mod tool;

pub use self::builder::Builder;
#[doc(hidden)]
pub use self::handler::{Handler, TakesPermit};
pub use self::permit::{Permit, Refused, Unspent};
pub use self::protected::Protected;
#[doc(hidden)]
pub use self::row::Served;
pub use self::server::{HasState, PermDockServer};
#[doc(hidden)]
pub use self::tool::ToolPermission;
