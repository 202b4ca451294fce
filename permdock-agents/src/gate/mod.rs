//! Enforces tool rules through the handle: in process for a [`Thread`], or for clients over HTTP.

mod gated_call;
mod judge;
mod route;
mod thread;
mod tool_input;
pub mod wire;

pub use self::gated_call::GatedCall;
pub use self::judge::Gate;
pub use self::thread::{Change, Thread, ThreadError};
pub use self::tool_input::ToolInput;
