//! How a call is shown to an approver.

use super::ToolCall;
use super::redact::{self, Redactor};
use super::shell::Script;
use super::target;
use super::tool::Kind;

const LONGEST_SUMMARY: usize = 200;
const UNKNOWN_PROGRAM: &str = "(unknown)";

impl ToolCall {
    /// One line for an approver: the command, path, URL or agent, or else the whole input. Secrets
    /// are redacted and control characters escaped. Past 200 characters it is cut, and ends in `…`.
    pub fn summary(&self) -> String {
        let member = match Kind::of(&self.tool) {
            Kind::Shell => self.text("command"),
            _ if matches!(self.tool.as_str(), "glob" | "grep") => None,
            Kind::Read | Kind::Edit => self.text("path"),
            Kind::Fetch => self.text("url"),
            Kind::Agent => self.text("agent"),
            Kind::Todo | Kind::Other => None,
        };
        let shown = match (member, Kind::of(&self.tool)) {
            (Some(command), Kind::Shell) => Redactor::for_command(command).text(command),
            (Some(url), Kind::Fetch) => Redactor::default().text(url),
            (Some(name), _) => name.to_owned(),
            (None, _) if target::strings(&self.input).is_none() => "(too large to show)".to_owned(),
            (None, _) => Redactor::default().json(&self.input).to_string(),
        };
        redact::one_line(&shown, LONGEST_SUMMARY)
    }

    /// The distinct programs that a shell command runs, also through wrappers and substitutions.
    /// `(unknown)` comes first if some cannot be told. Empty for other tools.
    pub fn programs(&self) -> Vec<String> {
        if Kind::of(&self.tool) != Kind::Shell {
            return Vec::new();
        }
        let script = self.text("command").and_then(Script::read);
        let unclear = script.as_ref().is_none_or(|script| script.unclear);
        let known = script.iter().flat_map(Script::programs);
        let shown = known.map(|name| redact::one_line(&Redactor::default().text(&name), 100));
        unclear.then(|| UNKNOWN_PROGRAM.to_owned()).into_iter().chain(shown).collect()
    }
}
