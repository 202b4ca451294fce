//! What the macros share: attributes, field paths, errors and spans. It uses no other folder.

pub mod attributes;
pub mod cfg;
pub mod errors;
pub mod field;
pub mod shown;
pub mod spans;
