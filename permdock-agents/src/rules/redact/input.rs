//! Redacts a tool's whole input.

use std::ops::Range;

use permdock_approvals::secrets::{REDACTED, is_secret_name};
use serde_json::{Map, Value};

use super::syntax::Syntax;
use super::text::Text;
use super::words::{after_scheme, ends_word, is_mixed};
use super::{secrets, without};
use crate::rules::tool::Kind;
use crate::rules::visible::visible;
use crate::rules::{ToolCall, target};

const TOO_LARGE: &str = "(too large to show)";

/// A call's input as approvers may read it, with secrets redacted and unseen characters spelled
/// out.
#[derive(Clone)]
pub(crate) struct Redacted {
    pub input: Value,
    pub has_secret: bool,
}

impl Redacted {
    pub fn of(call: &ToolCall) -> Self {
        // The rules always deny a call this large, so no approver will need to see its input.
        if target::strings(&call.input).is_none() {
            return Self { input: TOO_LARGE.into(), has_secret: false };
        }
        let mut walk = Walk { call, sets_secrets: call.tool.contains("secret"), has_secret: false };
        let input = walk.value(&call.input, Syntax::Data, false);
        Self { input, has_secret: walk.has_secret }
    }

    /// A remark that comes with the call, as approvers may read it.
    pub fn remark(&mut self, remark: &str) -> String {
        let found = secrets(&Text::new(remark, Syntax::Data));
        self.has_secret |= !found.is_empty();
        without(remark, &found)
    }
}

struct Walk<'a> {
    call: &'a ToolCall,
    /// Whether the tool's name contains `secret`, so that a member named `value` is taken for one.
    sets_secrets: bool,
    has_secret: bool,
}

impl Walk<'_> {
    fn value(&mut self, value: &Value, syntax: Syntax, is_secret: bool) -> Value {
        match value {
            Value::String(source) => {
                let text = Text::new(source, syntax);
                let whole = is_secret.then(|| member_secret(&text)).flatten();
                let found: Vec<_> = whole.into_iter().chain(secrets(&text)).collect();
                self.has_secret |= !found.is_empty();
                without(source, &found).into()
            }
            Value::Number(number) if is_secret && number.as_u64().is_none_or(|it| it > 1) => {
                self.has_secret = true;
                REDACTED.into()
            }
            Value::Array(items) => {
                items.iter().map(|item| self.value(item, syntax, is_secret)).collect()
            }
            Value::Object(members) => self.object(members, syntax).into(),
            _ => value.clone(),
        }
    }

    fn object(&mut self, members: &Map<String, Value>, syntax: Syntax) -> Map<String, Value> {
        let text = |names: [&str; 2]| names.iter().find_map(|name| members.get(*name)?.as_str());
        let syntax = text(["path", "file_path"]).map_or(syntax, Syntax::of_file);
        let has_secret_value =
            self.sets_secrets || text(["name", "key"]).is_some_and(is_secret_name);
        // Only the top-level `command` is parsed as a shell command, which bounds the work.
        let is_top = self.call.input.as_object().is_some_and(|input| std::ptr::eq(input, members));
        let kind = is_top.then(|| Kind::of(&self.call.tool));
        let mut shown = Map::new();
        for (name, member) in members {
            let member = match (name.as_str(), member) {
                ("path", Value::String(path)) if matches!(kind, Some(Kind::Read | Kind::Edit)) => {
                    visible(path).into()
                }
                ("command", Value::String(_)) if kind == Some(Kind::Shell) => {
                    self.value(member, Syntax::Command, false)
                }
                _ => {
                    let is_secret = is_secret_name(name) || (has_secret_value && name == "value");
                    self.value(member, Syntax::of_member(name).unwrap_or(syntax), is_secret)
                }
            };
            shown.insert(visible(name), member);
        }
        // The token binds the shown input, and must not depend on the order in which members were
        // sent.
        shown.sort_keys();
        shown
    }
}

/// The part to hide of a member that is named like a secret. If the value looks like shell code, at
/// most its first word is hidden, since the tool might run it.
fn member_secret(text: &Text<'_>) -> Option<Range<usize>> {
    let value = after_scheme(text.source).trim_end();
    let is_code = value.contains(['|', '<', '>', '`', '\n'])
        || value.contains("$(")
        || (value.contains([';', '&']) && value.contains(' '));
    let secret = if is_code { value.split(ends_word).next()? } else { value };
    let could_be_program =
        is_code && !is_mixed(secret) && !secret.ends_with(|c: char| c.is_ascii_digit());
    let start = text.source.len() - after_scheme(text.source).len();
    let may_hide = text.may_hide(secret) && !could_be_program && !is_currency(secret);
    may_hide.then_some(start..start + secret.len())
}

/// Whether a `token` names a currency and so is no secret: a ticker such as `USDC`, or the address
/// of a contract.
fn is_currency(value: &str) -> bool {
    let is_ticker =
        (3..=5).contains(&value.len()) && value.bytes().all(|it| it.is_ascii_uppercase());
    is_ticker || (value.starts_with("0x") && value.len() == 42)
}
