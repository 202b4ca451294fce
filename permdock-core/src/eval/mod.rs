//! The evaluator: matches a permission's rules against one call, and combines what they say.
//! It may use `subject`, `table` and the folders below them.

pub(crate) mod activation;
pub(crate) mod answers;
pub(crate) mod call;
pub(crate) mod evaluation;
pub(crate) mod facts;
pub(crate) mod grant;
pub(crate) mod matcher;
pub(crate) mod missing_facts;
pub(crate) mod tenant_rules;
pub(crate) mod walk;
