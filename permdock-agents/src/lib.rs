//! PermDock for agents.

mod gate;
mod rules;

pub use gate::{Change, Gate, GatedCall, Thread, ThreadError};
#[doc(hidden)]
pub use rules::WrittenRules as __WrittenRules;
pub use rules::{
    Answer, Because, BypassNotAllowed, Mode, RelativeWorkspace, Rule, RuleError, RulesError,
    Ruling, ToolCall, ToolRules, Workspace,
};
