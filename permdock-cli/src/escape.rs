//! Makes other people's text safe in a terminal, by the same rules as the server.

pub(crate) use permdock_approvals::legible::{inert, inert_json};
