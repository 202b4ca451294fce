//! Small helpers for text, time and `const fn`, which know nothing of authorization.
//! It uses no other folder.

pub(crate) mod const_fn;
pub(crate) mod display_eq;
pub(crate) mod label;
pub(crate) mod unix_time;
