//! The values that a rule's code is given.

use std::any::Any;
use std::sync::Arc;

/// Where a subject keeps the value from `with_context`, if it was given one.
pub(crate) type ContextSlot = Option<Arc<dyn Any + Send + Sync>>;

/// What a rule's code may read. A part is missing when the caller does not have it.
pub struct Given<'a, Row, Input, Principal> {
    pub row: Option<&'a Row>,
    pub input: Option<&'a Input>,
    pub principal: Option<&'a Principal>,
    pub(crate) context: Option<&'a ContextSlot>,
}

/// Which part a rule's code wanted and did not get.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    /// The call has no row.
    Row,
    /// The call has no input.
    Input,
    /// The subject is anonymous.
    Principal,
    /// The subject has no request context.
    Context,
    /// A stored relation was not loaded.
    Relation,
}
