//! Emits a handler.

pub mod body;
pub mod route_attributes;
