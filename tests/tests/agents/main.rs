//! An agent's tool calls, in the app's own process and over MCP.

mod mcp;
mod threads;
