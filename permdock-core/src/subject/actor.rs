//! Who acts on a principal's behalf.

use serde::{Deserialize, Serialize};

/// An agent or service that acts for a principal. See [`Subject::with_actor`](crate::Subject::with_actor).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Actor {
    /// The actor's own id, as the app's authentication knows it.
    pub id: String,
    /// What sort of thing it is, such as `agent` or `service`.
    pub kind: String,
}

impl Actor {
    /// An actor of any kind.
    pub fn new(kind: impl Into<String>, id: impl Into<String>) -> Self {
        Self { id: id.into(), kind: kind.into() }
    }

    /// An actor of kind `agent`.
    pub fn agent(id: impl Into<String>) -> Self {
        Self::new("agent", id)
    }
}
