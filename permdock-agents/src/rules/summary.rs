//! How a call is shown to an approver.
//!
//! After the first line, a line is either a member's name or, behind a mark, a line of its text.
//! So no text can pass for a member.

use permdock_approvals::secrets::REDACTED;
use serde_json::{Map, Value};

use super::ToolCall;
use super::redact::Redacted;
use super::shell::Script;
use super::tool::Kind;
use super::visible::{unbroken, visible};

const UNKNOWN_PROGRAM: &str = "(unknown)";
const TEXT: &str = "┆ ";

impl ToolCall {
    /// The whole call, for an approver. Secrets are redacted, and unseen characters spelled out.
    ///
    /// It starts with the command, path, URL or agent. The input's other members follow, each on
    /// lines of its own, and an edit as a diff.
    pub fn summary(&self) -> String {
        self.summary_of(&Redacted::of(self))
    }

    pub(crate) fn summary_of(&self, Redacted { input, .. }: &Redacted) -> String {
        let kind = Kind::of(&self.tool);
        let mut page = Page { text: String::new(), has_diffs: kind == Kind::Edit };
        let main = self.main_member().and_then(|name| Some((name, input.get(name)?.as_str()?)));
        match (main, input) {
            (Some((name, text)), Value::Object(members)) => {
                page.text = match kind {
                    Kind::Shell => text.replace('\n', &format!("\n{TEXT}")),
                    _ => unbroken(text),
                };
                page.members(members, Some(name), 0);
                page.text
            }
            _ if page.needs_lines(input) => {
                page.lines_of(input, 0);
                page.text.trim_start_matches('\n').to_owned()
            }
            _ => input.to_string(),
        }
    }

    /// The member that says most about the call.
    pub(super) fn main_member(&self) -> Option<&'static str> {
        match Kind::of(&self.tool) {
            Kind::Shell => Some("command"),
            _ if matches!(self.tool.as_str(), "glob" | "grep") => None,
            Kind::Read | Kind::Edit => Some("path"),
            Kind::Fetch => Some("url"),
            Kind::Agent => Some("agent"),
            Kind::Todo | Kind::Other => None,
        }
    }

    /// The distinct programs that a shell command runs, also through wrappers and substitutions.
    /// `(unknown)` comes first if some cannot be told. Empty for other tools.
    pub fn programs(&self) -> Vec<String> {
        self.programs_shown(|name| unbroken(&visible(name)))
    }

    pub(super) fn programs_shown(&self, show: impl Fn(&str) -> String) -> Vec<String> {
        if Kind::of(&self.tool) != Kind::Shell {
            return Vec::new();
        }
        let script = self.text("command").and_then(Script::read);
        let unclear = script.as_ref().is_none_or(|script| script.unclear);
        let shown = script.iter().flat_map(Script::programs).map(|name| show(&name));
        unclear.then(|| UNKNOWN_PROGRAM.to_owned()).into_iter().chain(shown).collect()
    }
}

struct Page {
    text: String,
    has_diffs: bool,
}

impl Page {
    fn members(&mut self, members: &Map<String, Value>, skipped: Option<&str>, depth: usize) {
        let change = self.change(members);
        for (name, member) in members {
            let is_in_diff = change.is_some() && matches!(&**name, "old_string" | "new_string");
            if !is_in_diff && skipped != Some(name) {
                self.member(&label(name), member, depth);
            }
        }
        if let Some((old, new)) = change {
            self.name("old_string → new_string", depth);
            self.diff(old, new);
        }
    }

    fn member(&mut self, label: &str, value: &Value, depth: usize) {
        self.name(label, depth);
        // JSON would fill such a text with backslashes that are not in it.
        let has_escapes = value.as_str().is_some_and(|text| text.contains(['"', '\\', '\t']));
        match has_escapes || self.needs_lines(value) {
            true => self.lines_of(value, depth + 1),
            false => self.text += &format!(" {value}"),
        }
    }

    fn lines_of(&mut self, value: &Value, depth: usize) {
        match value {
            Value::Object(members) => self.members(members, None, depth),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.member(&format!("[{index}]"), item, depth);
                }
            }
            text => self.marked(TEXT, text.as_str().unwrap_or_default().split('\n')),
        }
    }

    /// Whether a value holds a line break or a diff. Any other is one line of JSON.
    fn needs_lines(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => text.contains('\n'),
            Value::Array(items) => items.iter().any(|item| self.needs_lines(item)),
            Value::Object(members) => {
                self.change(members).is_some() || members.values().any(|it| self.needs_lines(it))
            }
            _ => false,
        }
    }

    fn change<'a>(&self, members: &'a Map<String, Value>) -> Option<(&'a str, &'a str)> {
        let text = |name| members.get(name)?.as_str().filter(|_| self.has_diffs);
        text("old_string").zip(text("new_string"))
    }

    /// Only the lines that both texts start and end with count as unchanged. A shortest diff takes
    /// quadratic time, and a token would depend on which one a library picks.
    fn diff(&mut self, old: &str, new: &str) {
        let [old, new] = [old, new].map(|text| match text {
            "" => Vec::new(),
            _ => text.split('\n').collect(),
        });
        // Two secrets may differ though they are shown alike.
        let is_same = |(old, new): &(&&str, &&str)| old == new && !old.contains(REDACTED);
        let start = old.iter().zip(&new).take_while(is_same).count();
        let from_end = old[start..].iter().rev().zip(new[start..].iter().rev());
        let end = from_end.take_while(is_same).count();
        for (mark, lines) in [
            (TEXT, &old[..start]),
            ("- ", &old[start..old.len() - end]),
            ("+ ", &new[start..new.len() - end]),
            (TEXT, &old[old.len() - end..]),
        ] {
            self.marked(mark, lines.iter().copied());
        }
    }

    fn name(&mut self, label: &str, depth: usize) {
        self.text.extend(["\n", &"  ".repeat(depth), label, ":"]);
    }

    fn marked<'a>(&mut self, mark: &str, lines: impl Iterator<Item = &'a str>) {
        lines.for_each(|line| self.text.extend(["\n", mark, line]));
    }
}

/// A member's name, in quotes unless it is one plain word.
fn label(name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain && !name.is_empty() { name.to_owned() } else { Value::from(name).to_string() }
}
