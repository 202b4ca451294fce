//! Protected MCP tools, called by rmcp's own client.

mod approvals;
mod client;
mod library;
mod refusals;
mod service;
mod unspent;
mod wiring;
