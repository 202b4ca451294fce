//! PermDock for agents.

#[cfg(feature = "mcp")]
pub mod mcp;
