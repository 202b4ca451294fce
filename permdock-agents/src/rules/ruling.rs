//! What the rules answer, and why.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Rule;

/// What happens to a call that no rule matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Only read-only work in the workspace runs unasked.
    #[default]
    Default,
    /// Edits in the workspace run unasked too.
    AcceptEdits,
    /// Whatever is not read-only is denied, even if a rule allows it.
    Plan,
    /// Whatever would ask is denied, for unattended jobs.
    DontAsk,
    /// Everything runs, short of a deny rule, an ask rule or a protected path.
    Bypass,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Default => "default",
            Self::AcceptEdits => "accept_edits",
            Self::Plan => "plan",
            Self::DontAsk => "dont_ask",
            Self::Bypass => "bypass",
        })
    }
}

/// Whether a call runs, ordered from loosest to strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    /// It runs.
    Allow,
    /// It waits for a person.
    Ask,
    /// It never runs.
    Deny,
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        })
    }
}

/// An answer, with the step that gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Ruling {
    /// Whether the call runs.
    pub answer: Answer,
    /// The deciding step.
    pub reason: Because,
}

/// The step that decided a call. It displays as a short phrase that quotes nothing of the call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Because {
    /// The call is past a limit of size or nesting.
    TooLarge,
    /// The call could change PermDock's own configuration: denied if it names it, else asked.
    ConfigGuard,
    /// This rule matches.
    Rule(Rule),
    /// This deny or ask rule might match: the call is malformed, or only known at run time.
    Unclear(Rule),
    /// A search may pass by files that this deny or ask rule covers.
    Reaches(Rule),
    /// The call edits a path that this pattern protects.
    ProtectedPath(String),
    /// The call is read-only, and inside the workspace if it names a path.
    ReadOnly,
    /// The mode decided.
    Mode(Mode),
    /// A ceiling was stricter, for this reason.
    Ceiling(Box<Because>),
    /// A hook decided, and gave this reason.
    Hook(String),
}

impl fmt::Display for Because {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => f.write_str("the call is too large or too deeply nested"),
            Self::ConfigGuard => f.write_str("the call could change PermDock's own configuration"),
            Self::Rule(rule) => write!(f, "the rule `{rule}` matches"),
            Self::Unclear(rule) => {
                write!(f, "the call is not spelled out enough to rule out `{rule}`")
            }
            Self::Reaches(rule) => write!(
                f,
                "the search may reach files that `{rule}` covers, unless its path or filter is narrowed"
            ),
            Self::ProtectedPath(pattern) => write!(f, "`{pattern}` is a protected path"),
            Self::ReadOnly => f.write_str("the call is read-only"),
            Self::Mode(mode) => write!(f, "the mode is `{mode}`"),
            Self::Ceiling(reason) => write!(f, "under a ceiling, {reason}"),
            Self::Hook(reason) => write!(f, "a hook decided: {reason}"),
        }
    }
}
