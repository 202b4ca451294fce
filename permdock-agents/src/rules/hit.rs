//! How surely a restriction applies to a call.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hit {
    No,
    /// It cannot be ruled out, so a person decides.
    Maybe,
    /// The call cannot be read properly, and is malformed or contains the rule's words. This counts
    /// as a match.
    Presumed,
    Yes,
}

impl From<bool> for Hit {
    fn from(matches: bool) -> Self {
        if matches { Self::Yes } else { Self::No }
    }
}
