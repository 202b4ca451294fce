//! A condition as a formula over columns. It knows nothing of rules, roles or SQL's dialects.

pub mod containers;
pub mod error;
pub mod formula;
pub mod leaf;
mod moment;
pub mod probe;
pub mod scalar;
pub mod tree;
