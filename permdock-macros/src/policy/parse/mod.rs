//! Reads a policy function into the model.

pub mod approval;
pub mod chain;
pub mod condition;
pub mod expressions;
pub mod grantee;
pub mod rule;
pub mod spelling;
pub mod terms;
pub mod tree;
