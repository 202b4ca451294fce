//! PermDock for agents.

mod rules;

#[doc(hidden)]
pub use rules::WrittenRules as __WrittenRules;
pub use rules::{
    Answer, Because, BypassNotAllowed, Mode, RelativeWorkspace, Rule, RuleError, RulesError,
    Ruling, ToolCall, ToolRules, Workspace,
};
