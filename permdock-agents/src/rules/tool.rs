//! The tools that the rules know by name.

/// What a tool does, which says what its specifier means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Shell,
    Read,
    Edit,
    Fetch,
    Agent,
    Todo,
    Other,
}

pub(super) const BUILT_IN: &[(&str, Kind)] = &[
    ("bash", Kind::Shell),
    ("read", Kind::Read),
    ("ls", Kind::Read),
    ("glob", Kind::Read),
    ("grep", Kind::Read),
    ("edit", Kind::Edit),
    ("write", Kind::Edit),
    ("notebook_edit", Kind::Edit),
    ("web_fetch", Kind::Fetch),
    ("spawn_agent", Kind::Agent),
    ("handoff", Kind::Agent),
    ("todo_write", Kind::Todo),
];

impl Kind {
    pub(super) const fn of(tool: &str) -> Self {
        let mut rest = BUILT_IN;
        while let [(name, kind), tail @ ..] = rest {
            if same(name.as_bytes(), tool.as_bytes()) {
                return *kind;
            }
            rest = tail;
        }
        Self::Other
    }
}

/// Compares two slices, since a `const fn` cannot use `==` on them.
pub(super) const fn same(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
        if *a != *b {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}
