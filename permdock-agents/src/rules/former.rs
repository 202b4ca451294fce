//! How release 0.1 showed a call. The tokens of requests that it left open bind this very text.
//!
//! Nobody is shown it. It must never change, which is why it has its own lists of names and tokens.

use serde_json::Value;

use super::shell::Script;
use super::tool::Kind;
use super::{ToolCall, target};

const HIDDEN: &str = "[redacted]";
/// A summary shows far less than this, so the rest need not be read.
const LONGEST_TEXT: usize = 8 << 10;

const SECRET_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "accountkey",
    "credential",
    "credentials",
    "authorization",
    "cookie",
];
const TOKEN_PREFIXES: &[&str] = &[
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "whsec_",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "ya29.",
    "npm_",
    "pypi-",
    "hf_",
    "hvs.",
    "eyJ",
];
/// Programs with a short option for a password.
const PASSWORD_OPTIONS: &[(&str, &str)] = &[
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("sshpass", "-p "),
    ("sshpass", "-p"),
    ("mongo", "-p "),
    ("login", "-p "),
    ("redis-cli", "-a "),
    ("sqlcmd", "-P "),
];

impl ToolCall {
    pub(crate) fn former_summary(&self) -> String {
        let member = self.main_member().and_then(|name| self.text(name));
        let shown = match (member, Kind::of(&self.tool)) {
            (Some(command), Kind::Shell) => Redactor::for_command(command).text(command),
            (Some(url), Kind::Fetch) => Redactor::default().text(url),
            (Some(name), _) => name.to_owned(),
            (None, _) if target::strings(&self.input).is_none() => "(too large to show)".to_owned(),
            (None, _) => Redactor::default().json(&self.input).to_string(),
        };
        one_line(&shown, 200)
    }

    pub(crate) fn former_programs(&self) -> Vec<String> {
        self.programs_shown(|name| one_line(&Redactor::default().text(name), 100))
    }
}

#[derive(Default)]
struct Redactor {
    /// Never hidden.
    programs: Vec<String>,
    /// Whether a quoted text or a variable could end up being run.
    text_may_run: bool,
}

impl Redactor {
    fn for_command(command: &str) -> Self {
        let script = Script::read(command);
        let programs: Vec<_> = script.iter().flat_map(Script::programs).collect();
        let text_may_run = script.is_none_or(|script| script.may_run_text());
        Self { programs, text_may_run }
    }

    fn json(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Object(members) => {
                let shown = members.iter().map(|(key, member)| match member {
                    Value::String(text) if is_secret_name(key) => {
                        let end = text.find(ends_secret).filter(|_| looks_like_code(text));
                        let code = end.map_or("", |end| &text[end..]);
                        (key.clone(), format!("{HIDDEN}{}", self.text(code)).into())
                    }
                    Value::Number(_) if is_secret_name(key) => (key.clone(), HIDDEN.into()),
                    _ => (key.clone(), self.json(member)),
                });
                Value::Object(shown.collect())
            }
            _ => value.clone(),
        }
    }

    fn text(&self, whole: &str) -> String {
        let text = &whole[..whole.floor_char_boundary(LONGEST_TEXT)];
        let (mut shown, mut at) = (String::new(), 0);
        while let Some(next) = text[at..].chars().next() {
            match self.secret_at(&text[..at], &text[at..]) {
                Some(length) if length > 0 => {
                    shown.push_str(HIDDEN);
                    at += length;
                }
                _ => {
                    shown.push(next);
                    at += next.len_utf8();
                }
            }
        }
        if text.len() < whole.len() {
            shown.push('…');
        }
        shown
    }

    /// The length of the secret that `rest` starts with.
    fn secret_at(&self, before: &str, rest: &str) -> Option<usize> {
        let is_mid_word = before.ends_with(char::is_alphanumeric) && !before.ends_with("-p");
        if is_mid_word || rest.starts_with(ends_secret) {
            return None;
        }
        let found = if is_announced(before, rest) {
            Some(self.value_length(before, rest))
        } else {
            known_token(before, rest).or_else(|| private_key_line(before, rest))
        };
        let length = if (found.is_some() || before.ends_with(':')) && is_in_authority(before) {
            // Only `user:password@` may be hidden there, so that the host stays in view.
            let is_literal = self.is_literal_after(before);
            let ends = |c| ends_authority(c) && !(is_literal && matches!(c, '$' | '&'));
            let login = &rest[..rest.split(ends).next()?.rfind('@')?];
            if before.ends_with(':') { login.len() } else { known_token(before, login)? }
        } else {
            found?
        };
        let secret = &rest[..length];
        secret.split(' ').all(|word| !self.must_show(word)).then_some(length)
    }

    fn value_length(&self, before: &str, rest: &str) -> usize {
        let quote = before.chars().next_back().filter(|c| matches!(c, '\'' | '"'));
        if let (Some(quote), false) = (quote, self.text_may_run) {
            let phrase = rest.split(quote).next().unwrap_or_default();
            let is_plain = |c: char| c == ' ' || !ends_secret(c);
            let is_one_word = quote == '\'' && !phrase.contains(char::is_whitespace);
            let is_inert = phrase.chars().all(is_plain)
                || (is_one_word && !phrase.contains([';', '|', '`', '(', '<', '>', '"']));
            if is_inert && phrase.len() < rest.len() {
                return phrase.len();
            }
        }
        let is_literal = self.is_literal_after(before);
        // In a query or a form, `&` starts the next member.
        let is_member =
            before.ends_with('=') && !last_name(&before[..before.len() - 1]).starts_with('-');
        let ends = |c| ends_secret(c) && !(is_literal && (c == '$' || (c == '&' && !is_member)));
        rest.find(ends).unwrap_or(rest.len())
    }

    /// Whether `before` ends inside single quotes that no shell reads a second time.
    fn is_literal_after(&self, before: &str) -> bool {
        let (mut quote, mut chars) = (None, before.chars());
        while let Some(c) = chars.next() {
            match (quote, c) {
                (Some(open), _) if open == c => quote = None,
                (None | Some('"'), '\\') => _ = chars.next(),
                (None, '\'' | '"') => quote = Some(c),
                _ => {}
            }
        }
        !self.text_may_run && quote == Some('\'')
    }

    fn must_show(&self, word: &str) -> bool {
        let is_random = word.len() >= 20
            && word.contains(|c: char| c.is_ascii_digit())
            && word.contains(|c: char| c.is_ascii_uppercase());
        let could_be_program = || word.len() < 10 && word.chars().all(|c| c.is_ascii_lowercase());
        (word.starts_with(['/', '~', '.', '-', '*', '{', '[']) && !is_random)
            || is_scheme(word)
            || word.contains("://")
            || self.programs.iter().any(|program| program == word)
            || (self.text_may_run && could_be_program())
    }
}

/// Escapes and shortens as release 0.1 did, whichever characters count as unseen now.
fn one_line(text: &str, longest: usize) -> String {
    let mut shown = Vec::new();
    for c in text.trim().chars() {
        match c {
            ' ' if shown.last() == Some(&' ') => {}
            '\'' | '"' | '\\' => shown.push(c),
            _ => shown.extend(c.escape_debug()),
        }
        if shown.len() > longest {
            shown.truncate(longest - 1);
            shown.push('…');
            break;
        }
    }
    shown.into_iter().collect()
}

fn ends_secret(c: char) -> bool {
    c.is_whitespace() || c.is_control() || ";|&<>()$`'\"\\".contains(c)
}

fn looks_like_code(text: &str) -> bool {
    text.contains("$(") || (text.contains([';', '|', '&', '`']) && text.contains(' '))
}

fn is_scheme(word: &str) -> bool {
    ["bearer", "basic", "token"].iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
}

/// The name that `text` ends with.
fn last_name(text: &str) -> &str {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    &text[text.trim_end_matches(is_in_name).len()..]
}

fn is_secret_name(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let joined = lower.replace(['_', '-'], "");
    let last = lower.rsplit(['_', '-']).next().unwrap_or_default();
    let is_variable = name.contains('_') && !name.contains(|c: char| c.is_ascii_lowercase());
    let is_switch = lower.starts_with("--no-") || lower.starts_with("--ask-");
    let by_ending = SECRET_ENDINGS.iter().any(|ending| joined.ends_with(ending))
        || matches!(last, "pass" | "auth" | "sig" | "signature")
        || name == "Pwd";
    let by_variable = matches!(last, "key" | "pw" | "pwd" | "pat") || lower.contains("secret_key");
    !is_switch && (by_ending || (is_variable && by_variable))
}

/// Whether the text before a value says that it is a secret.
fn is_announced(before: &str, rest: &str) -> bool {
    let unquoted = before.trim_end_matches(['\'', '"', '\\']);
    let lead = unquoted.trim_end_matches(' ');
    let (name, is_spaced) = (last_name(lead), lead.len() < unquoted.len());
    if let Some(key) = lead.strip_suffix(['=', ':']) {
        let bare = key.trim_end_matches(['\'', '"', '\\']);
        // `TOKEN= rm` runs `rm`, and `token:80/x` in a URL is a host.
        let is_pair = match lead.ends_with('=') {
            true => !is_spaced,
            false => is_spaced || bare.len() < key.len() || last_name(bare).contains('-'),
        };
        let is_login = lead.ends_with(':') && !is_spaced && follows_user_option(key);
        return is_login || (is_pair && is_secret_name(last_name(bare)));
    }
    if is_spaced && unquoted.len() < before.len() && announces_in_sql(lead) {
        return true;
    }
    if is_spaced && is_scheme(name) {
        let header = lead[..lead.len() - name.len()].trim_end_matches([' ', '"', '\'', ':']);
        return name == "Bearer" || is_secret_name(last_name(header));
    }
    if is_spaced && name.starts_with('-') && name.len() > 2 {
        return is_secret_name(name);
    }
    if is_spaced && name.contains('_') && !rest.starts_with('=') {
        return name == "aws_secret_access_key";
    }
    PASSWORD_OPTIONS.iter().any(|(program, option)| {
        unquoted.strip_suffix(option).is_some_and(|head| {
            let command = head.rsplit([';', '|', '&', '\n']).next().unwrap_or_default();
            let is_program =
                |word: &str| word.rsplit('/').next().is_some_and(|w| w.starts_with(program));
            head.ends_with([' ', '\'', '"']) && command.split(' ').any(is_program)
        })
    })
}

fn announces_in_sql(text: &str) -> bool {
    let ends_with = |words: &str| {
        let ending = text.get(text.len().saturating_sub(words.len())..);
        ending.is_some_and(|ending| ending.eq_ignore_ascii_case(words))
    };
    text.ends_with(" PASSWORD") || ends_with(" with password") || ends_with(" identified by")
}

/// Whether `text` ends like curl's `-u name` or `-uname`.
fn follows_user_option(text: &str) -> bool {
    let mut words = text.rsplit([' ', '=']);
    let is_attached =
        words.next().is_some_and(|word| word.trim_start_matches('\'').starts_with("-u"));
    (is_attached || matches!(words.next(), Some("-u" | "--user" | "--proxy-user")))
        && text.contains("curl")
}

fn ends_authority(c: char) -> bool {
    ends_secret(c) || "/?#".contains(c)
}

/// Whether `text` ends between a URL's `://` and its path.
fn is_in_authority(text: &str) -> bool {
    text.trim_end_matches(|c| !ends_authority(c)).ends_with("://")
}

fn private_key_line(before: &str, rest: &str) -> Option<usize> {
    let marker = before.strip_suffix('\n')?.rsplit_once("-----BEGIN ")?.1;
    let line = rest.lines().next()?;
    let is_base64 = line.chars().all(|c| c.is_ascii_alphanumeric() || "+/=".contains(c));
    let is_open = marker.contains("PRIVATE KEY-----") && !marker.contains("-----END");
    (is_open && is_base64).then_some(line.len())
}

fn known_token(before: &str, rest: &str) -> Option<usize> {
    let is_in_token = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if before.ends_with(is_in_token) {
        return None;
    }
    let prefix = TOKEN_PREFIXES.iter().find(|prefix| rest.starts_with(**prefix))?;
    // Only a JWT has dots. Elsewhere one could be the start of a host's name.
    let body = rest[prefix.len()..].split(|c| !(is_in_token(c) || (c == '.' && *prefix == "eyJ")));
    let length = body.take(1).map(str::len).sum::<usize>();
    (length >= 16).then_some(prefix.len() + length)
}
