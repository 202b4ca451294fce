//! PermDock for agents: the approvals of HTTP routes, for tool calls.
//!
//! [`ToolRules`] say which calls run, ask or never run. A [`Gate`] enforces them through the
//! handle, for a [`Thread`] in this process or for clients over HTTP. With the feature `mcp`, the
//! module of that name protects the tools of an MCP server.
//!
//! ```
//! use permdock_agents::{Answer, ToolCall, Workspace, tool_rules};
//!
//! let rules = tool_rules! { allow: ["bash(git status)"], deny: ["bash(rm:*)"] };
//! let workspace = Workspace::remote("/srv/app")?;
//! let answer = |argv: &[&str]| rules.decide(&ToolCall::command(argv), &workspace).answer;
//!
//! assert_eq!(answer(&["git", "status"]), Answer::Allow);
//! assert_eq!(answer(&["git", "push"]), Answer::Ask);
//! assert_eq!(answer(&["sudo", "rm", "notes.txt"]), Answer::Deny);
//! # Ok::<(), permdock_agents::RelativeWorkspace>(())
//! ```
//!
//! Command rules are a guard rail, not a sandbox: a program that is allowed can do anything.

// docs.rs builds with nightly, which marks each item with the feature that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod gate;
#[cfg(feature = "mcp")]
pub mod mcp;
mod rules;

#[doc(hidden)]
pub use gate::wire;
pub use gate::{Change, Gate, GatedCall, Thread, ThreadError, ToolInput};
#[doc(hidden)]
pub use rules::WrittenRules as __WrittenRules;
pub use rules::{
    Answer, Because, BypassNotAllowed, Mode, RelativeWorkspace, Rule, RuleError, RulesError,
    Ruling, ToolCall, ToolRules, Workspace,
};
