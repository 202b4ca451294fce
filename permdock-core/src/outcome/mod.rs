//! The plain values that a decision is made of: denials, obligations, covered fields and problems.
//! It may use `serde_internals`.

pub(crate) mod denial;
pub(crate) mod fields;
pub(crate) mod obligation;
pub(crate) mod problem;
