//! Tool rules.
