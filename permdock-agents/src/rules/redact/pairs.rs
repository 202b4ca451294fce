//! Finds values that a name marks as secret: variables, headers, and the settings in a file.

use std::ops::Range;

use permdock_approvals::secrets::is_secret_name;

use super::text::{QUOTES, Text, Value};

/// What may stand between a name and its value. Longer ones come first, so that `:=` is not read as
/// `:`.
const SEPARATORS: &[&str] = &[": &str =", ": string =", ": str =", ":=", "=>", "=", ":"];

pub(super) fn find(text: &Text<'_>) -> Vec<Range<usize>> {
    let is_manifest = text.source.lines().any(|line| line.trim_end() == "kind: Secret");
    let (mut found, mut read, mut line_start) = (Vec::new(), 0, 0);
    let (mut is_in_data, mut named_a_secret) = (false, false);
    for line in text.source.split_inclusive('\n') {
        let entry = line.trim_start_matches([' ', '\t', '-']);
        // A Kubernetes manifest holds secrets in two more places: under any name in a `data` block,
        // and in a `value` whose `name`, on the line before, is that of a secret.
        is_in_data &= line.starts_with(' ');
        let is_secret_line = is_in_data || (named_a_secret && entry.starts_with("value:"));
        let first = line_start + line.len() - entry.len();
        for name in names(line).map(|name| line_start + name.start..line_start + name.end) {
            let is_first = name.start == first;
            let pair = Pair { text, name, is_first, is_secret: is_first && is_secret_line };
            found.extend(pair.secret(&mut read));
        }
        is_in_data |= is_manifest && matches!(line.trim_end(), "data:" | "stringData:");
        named_a_secret = (entry.strip_prefix("name:"))
            .is_some_and(|name| is_secret_name(name.trim().trim_matches(QUOTES)));
        line_start += line.len();
    }
    found
}

fn names(line: &str) -> impl Iterator<Item = Range<usize>> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let mut at = 0;
    line.as_bytes().split(move |byte| !is_in_name(byte)).filter_map(move |name| {
        let start = at;
        at += name.len() + 1;
        (!name.is_empty()).then_some(start..start + name.len())
    })
}

/// A name, and what may be its value.
struct Pair<'a> {
    text: &'a Text<'a>,
    name: Range<usize>,
    /// The name starts its line.
    is_first: bool,
    /// Its position in the file marks the value as a secret, whatever the name is.
    is_secret: bool,
}

impl Pair<'_> {
    fn secret(&self, read: &mut usize) -> Option<Range<usize>> {
        let source = self.text.source;
        let (before, name) = (&source[..self.name.start], &source[self.name.clone()]);
        let after = &source[self.name.end..];
        let place = |value: &str| source.len() - value.len();
        if let Some(value) = after_keyword(before, name, after) {
            let is_argument = self.text.is_bare(self.name.end);
            return self.text.secret(place(value), Value::Named(name), read).filter(|secret| {
                !is_argument && (name != "Bearer" || has_digit(&source[secret.clone()]))
            });
        }
        if before.ends_with('<') && after.starts_with('>') && is_secret_name(name) {
            let secret = self.text.secret(self.name.end + 1, Value::Named(name), read)?;
            return source[secret.end..].starts_with("</").then_some(secret);
        }

        let closed = after.strip_prefix('\\').unwrap_or(after).strip_prefix(QUOTES);
        let has_quotes = closed.is_some() && before.ends_with(QUOTES);
        let rest = closed.map_or(after, |rest| rest.strip_prefix(']').unwrap_or(rest));
        let rest = rest.trim_start_matches(' ');
        let separator = *SEPARATORS.iter().find(|separator| rest.starts_with(**separator))?;
        let value = rest[separator.len()..].trim_start_matches([' ', '\t']);
        // A name after a slash is a host or a path, and `==` and `::` are not assignments.
        let is_pair = !before.ends_with('/') && !value.starts_with(['=', ':']);
        if !is_pair || !(self.is_secret || is_secret_name(name)) {
            return None;
        }
        let is_tight = after.len() == separator.len() + value.len();
        let is_string = value.trim_start_matches('\\').starts_with(QUOTES);
        let kind = if has_quotes && is_string { Value::Member } else { Value::Named(name) };
        let secret = self.text.secret(place(value), kind, read)?;
        let is_assignment = is_tight && separator == "=";
        let is_certain = match () {
            // Outside quotes, only `name=value` is safe to hide. `TOKEN= rm` runs `rm`, and
            // `rm token: a` removes the file `a`.
            _ if !is_assignment && self.text.is_bare(place(value) - 1) => false,
            _ if is_string => true,
            // A quoted HTTP header, as in `curl -H "X-Api-Key: a1"`.
            _ if separator == ":" && before.ends_with(QUOTES) && !has_quotes => {
                let is_header = name.contains('-') || name.eq_ignore_ascii_case("authorization");
                (is_header || !is_tight) && !source[secret.end..].starts_with(' ')
            }
            _ if self.text.syntax.is_code() => is_assignment && name.starts_with('-'),
            _ if is_assignment => true,
            // The word after `= ` is shown, since in a script file `TOKEN= reboot` runs `reboot`.
            _ if after.starts_with("= ") => false,
            _ => self.is_first && !is_tight && ends_line(&source[secret.end..]),
        };
        is_certain.then_some(secret)
    }
}

/// The value in `Bearer a1`, and in SQL's `PASSWORD 'a'` and `IDENTIFIED BY 'a'`.
fn after_keyword<'a>(before: &str, name: &str, after: &'a str) -> Option<&'a str> {
    let value = after.strip_prefix(' ')?;
    let is_after = |first: &str, second: &str| {
        let word = before.get(before.len().saturating_sub(first.len())..);
        name.eq_ignore_ascii_case(second) && word.is_some_and(|it| it.eq_ignore_ascii_case(first))
    };
    let is_sql =
        name == "PASSWORD" || is_after("with ", "password") || is_after("identified ", "by");
    (name == "Bearer" || (is_sql && value.starts_with(QUOTES))).then_some(value)
}

/// Whether only a comment follows a value, as in YAML and INI.
fn ends_line(after_value: &str) -> bool {
    let left = after_value.trim_start_matches([' ', '\t', '\r']);
    left.is_empty() || left.starts_with(['\n', '#'])
}

fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}
