//! Allow, ask and deny rules for tool calls. Nothing here waits, stores or runs anything.

mod call;
mod decide;
mod file;
mod former;
mod glob;
mod grammar;
mod guard;
mod hit;
mod macros;
mod redact;
mod rule;
mod ruling;
mod search;
mod set;
mod shell;
mod suggest;
mod summary;
mod target;
mod tool;
mod visible;
mod workspace;

pub use self::call::ToolCall;
pub use self::file::RulesError;
pub use self::macros::WrittenRules;
pub(crate) use self::redact::Redacted;
pub use self::rule::{Rule, RuleError};
pub use self::ruling::{Answer, Because, Mode, Ruling};
pub use self::set::{BypassNotAllowed, ToolRules};
pub(crate) use self::visible::one_line;
pub use self::workspace::{RelativeWorkspace, Workspace};
