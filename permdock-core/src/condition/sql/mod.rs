//! A condition as a formula over columns. It knows nothing of rules, roles or SQL's dialects.

pub(crate) mod containers;
pub(crate) mod error;
pub(crate) mod formula;
pub(crate) mod leaf;
pub(crate) mod scalar;
mod time_types;
pub(crate) mod tree;
pub(crate) mod type_probe;
