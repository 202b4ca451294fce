//! A text that may hold secrets, and how much of each can be hidden without hiding what it does.

use std::collections::HashSet;
use std::ops::Range;

use permdock_approvals::secrets::is_secret_name;

use super::syntax::Syntax;
use super::words::{
    after_scheme, could_be_program, ends_word, is_mixed, is_setting, says_what_is_done,
};
use crate::rules::shell::Script;

pub(super) const QUOTES: [char; 2] = ['\'', '"'];
/// Signs that a program runs one of its own strings.
const RUNS_TEXT: &[&str] = &[
    "Command::new",
    "Function(",
    "child_process",
    "eval ",
    "eval(",
    "exec(",
    "exec.Command",
    "popen(",
    "spawn(",
    "subprocess",
    "system(",
];

pub(super) struct Text<'a> {
    pub source: &'a str,
    pub syntax: Syntax,
    /// Whether a quoted text could end up being run.
    pub may_run: bool,
    /// The programs that a command runs.
    pub programs: HashSet<String>,
    /// A command's here-documents, in order.
    pub documents: Vec<Range<usize>>,
    /// What stands between a command's quotes, in order.
    quoted: Vec<Range<usize>>,
    /// Whether any value could end up being run, even without a `$`.
    runs_values: bool,
    used: HashSet<&'a str>,
    /// Whether it is a `.env` file whose quoting is so simple that each string's end is certain.
    is_tidy: bool,
}

/// What a finder knows about the value at some place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value<'a> {
    /// It is the rest of one of a command's words.
    Argument,
    /// It follows this name.
    Named(&'a str),
    /// It is a JSON string after a quoted name, so its first quote is certain to be an opening one.
    Member,
}

impl<'a> Text<'a> {
    pub fn new(source: &'a str, syntax: Syntax) -> Self {
        let is_command = syntax == Syntax::Command;
        let script = is_command.then(|| Script::read(source)).flatten();
        let runs_values = syntax == Syntax::Tasks
            || (is_command && script.as_ref().is_none_or(|script| script.unclear))
            || RUNS_TEXT.iter().any(|sign| source.contains(sign));
        let may_run = runs_values || script.as_ref().is_some_and(Script::may_run_text);
        let programs = script.iter().flat_map(Script::programs).collect();
        let (quoted, documents) = script.map(|it| (it.quoted, it.documents)).unwrap_or_default();
        let is_tidy = syntax == Syntax::Variables && source.lines().all(is_tidy);
        let used = used_variables(source);
        Self { source, syntax, may_run, programs, documents, quoted, runs_values, used, is_tidy }
    }

    /// The quoted part of a command that holds this place.
    pub fn quoted_at(&self, at: usize) -> Option<&Range<usize>> {
        around(&self.quoted, at)
    }

    /// Whether this offset is inside quotes whose content no shell will run.
    pub fn is_literal(&self, at: usize) -> bool {
        !self.may_run && self.quoted_at(at).is_some()
    }

    /// Whether this offset is in a command, outside quotes and here-documents, where a space
    /// separates arguments.
    pub fn is_bare(&self, at: usize) -> bool {
        self.syntax == Syntax::Command
            && self.quoted_at(at).or(around(&self.documents, at)).is_none()
    }

    /// What may be hidden of the value that starts at `at`, with or without a quote.
    ///
    /// `read` is how far the caller's earlier values reached. Skipping those keeps the work linear.
    pub fn secret(&self, at: usize, value: Value<'_>, read: &mut usize) -> Option<Range<usize>> {
        let rest = self.source.get(at..).filter(|_| at >= *read)?;
        let opened = rest.strip_prefix('\\').unwrap_or(rest).strip_prefix(QUOTES);
        let start = self.source.len() - after_scheme(opened.unwrap_or(rest)).len();
        let word = start..self.word_end(start, value, opened.is_some());
        *read = word.end;
        let is_quoted = opened.is_some() || (value == Value::Argument && self.is_literal(start));
        let secret = match self.source[word.end..].chars().next() {
            _ if is_quoted && let Some(phrase) = self.phrase(start, value, read) => phrase,
            // A quoted string of several words could be a command, so its first word is shown.
            Some(' ') if opened.is_some() && !self.is_bare(start) => return None,
            Some('(' | '[') => return None,
            _ => self.before_host(word),
        };
        let hidden = &self.source[secret.clone()];
        let is_used =
            matches!(value, Value::Named(name) if self.runs_values || self.used.contains(name));
        let could_run =
            (is_used || (value == Value::Member && self.runs_values)) && !is_mixed(hidden);
        (self.may_hide(hidden) && !could_run).then_some(secret)
    }

    fn word_end(&self, start: usize, value: Value<'_>, is_opened: bool) -> usize {
        let is_literal = self.is_literal(start);
        let has_literal_dollars = is_literal || (is_opened && self.syntax == Syntax::Data);
        // In a query or a form, `&` starts the next member.
        let is_in_form = matches!(value, Value::Named(name) if !name.starts_with('-'));
        let rest = &self.source[start..];
        let ends = |(at, c): &(usize, char)| match c {
            '$' => !has_literal_dollars || *at == 0 || rest[at + 1..].starts_with(['(', '{']),
            '&' => !is_literal || is_in_form,
            // `{` starts a brace expansion in a shell, and code in a template.
            '{' => !is_literal,
            _ => ends_word(*c),
        };
        start + rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)
    }

    /// The rest of a quoted value, spaces included, if it is certainly one string that is never
    /// run.
    fn phrase(&self, start: usize, value: Value<'_>, read: &mut usize) -> Option<Range<usize>> {
        let rest = &self.source[start..];
        let quoted = self.quoted_at(start).filter(|_| !self.may_run);
        let is_argument =
            quoted.is_some_and(|quoted| quoted.start == start || value == Value::Argument);
        let length = match quoted {
            Some(quoted) if is_argument => quoted.end - start,
            Some(_) if value == Value::Member => rest.find(|c| c != ' ' && ends_word(c))?,
            None if self.is_tidy && !self.may_run => rest.find(['\'', '"', '\n'])?,
            _ => return None,
        };
        *read = (start + length).max(*read);
        let (phrase, after) = rest.split_at(length);
        let is_whole = after.trim_start_matches('\\').starts_with(QUOTES);
        let expands = phrase.contains("${") || phrase.starts_with('$');
        let is_inert = !phrase.contains(|c| ends_word(c) && !" $&'\"".contains(c)) && !expands;
        let is_list = phrase.contains(' ') && phrase.contains(['&', '$']);
        (is_whole && is_inert && !is_list).then_some(start..start + length)
    }

    /// Shortens a word so that a host stays visible: curl or ssh would connect to `b.test` in
    /// `name=a@b.test`.
    fn before_host(&self, word: Range<usize>) -> Range<usize> {
        match self.source[word.clone()].rsplit_once('@') {
            Some((login, host)) if host.contains('.') => word.start..word.start + login.len(),
            _ => word,
        }
    }

    /// Whether `secret` can be hidden without hiding what the call does.
    pub fn may_hide(&self, secret: &str) -> bool {
        let is_program =
            |word: &str| self.programs.contains(word) || (self.may_run && could_be_program(word));
        !secret.trim().is_empty()
            && !is_setting(secret)
            && !secret.split(' ').any(|word| says_what_is_done(word) || is_program(word))
    }
}

/// The variables that the text expands. One that is only passed on as a secret, as in
/// `token=$TOKEN`, is left out.
fn used_variables(source: &str) -> HashSet<&str> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_passed_on = |before: &str| {
        let name = before.trim_end_matches('"').strip_suffix('=');
        let name = name.and_then(|name| name.rsplit(|c| !is_in_name(c) && c != '-').next());
        name.is_some_and(is_secret_name) || before.ends_with("Authorization: Bearer ")
    };
    let expansions = source.split('$').zip(source.split('$').skip(1));
    let names = expansions.filter(|(before, _)| !is_passed_on(before)).filter_map(|(_, rest)| {
        let name = rest.trim_start_matches(['{', '(', '!']).trim_start_matches("env:");
        name.split(|c| !is_in_name(c)).next()
    });
    names.collect()
}

fn around(ranges: &[Range<usize>], at: usize) -> Option<&Range<usize>> {
    ranges.get(ranges.partition_point(|range| range.end <= at)).filter(|range| range.start <= at)
}

/// Whether a line is a comment, or has at most one string, which opens after its first `=`.
fn is_tidy(line: &str) -> bool {
    let is_plain = |text: &str| !text.contains(['\'', '"', '\\', '`']);
    let is_string = |value: &str, quote| {
        let parts = value.strip_prefix(quote).and_then(|rest: &str| rest.split_once(quote));
        parts.is_some_and(|(inside, after)| is_plain(inside) && is_plain(after))
    };
    let (name, value) = line.split_once('=').unwrap_or((line, ""));
    line.starts_with('#')
        || (is_plain(name) && (is_plain(value) || QUOTES.iter().any(|q| is_string(value, *q))))
}
