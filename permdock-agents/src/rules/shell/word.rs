//! A word of a command, with its quotes removed.

use tree_sitter::Node;

use super::trust::{children, gaps, text};
use crate::rules::workspace::fold;

/// Stands in a word's text for the result of an expansion. It is NUL, which no command can contain.
const UNKNOWN: char = '\0';

#[derive(Clone, Default)]
pub(in crate::rules) struct Word {
    pub text: String,
    /// Whether it may expand to any number of arbitrary words.
    pub(super) splits: bool,
    /// Whether the grammar read as one word what bash reads as several.
    pub(super) misread: bool,
}

impl Word {
    pub(super) fn known(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub(super) fn anything() -> Self {
        Self { text: UNKNOWN.into(), splits: true, misread: false }
    }

    /// Reads one word from adjacent nodes, such as the three of `a"b"$c`.
    pub(super) fn of(source: &str, nodes: &[Node<'_>]) -> Self {
        let mut word = Self::default();
        let mut unquoted = String::new();
        nodes.iter().for_each(|node| word.add(source, *node, &mut unquoted));
        let between = |open, close| Some(unquoted.split_once(open)?.1.rsplit_once(close)?.0);
        if between('{', '}').is_some_and(|list| list.contains(',') || list.contains("..")) {
            word.blur('{', '}');
        }
        if between('[', ']').is_some() {
            word.blur('[', ']');
        }
        word
    }

    fn blur(&mut self, open: char, close: char) {
        if let (Some(start), Some(end)) = (self.text.find(open), self.text.rfind(close)) {
            self.text.replace_range(start..=end.max(start), "\0");
        }
    }

    fn add(&mut self, source: &str, node: Node<'_>, unquoted: &mut String) {
        let (own, parts) = (text(source, node), children(node));
        match node.kind() {
            "command_name" | "concatenation" | "variable_assignment" => {
                parts.into_iter().for_each(|part| self.add(source, part, unquoted));
            }
            "raw_string" => self.text.push_str(own.trim_matches('\'')),
            "ansi_c_string" if !own.contains('\\') => {
                self.text.push_str(own.trim_start_matches('$').trim_matches('\''));
            }
            "ansi_c_string" | "translated_string" | "process_substitution" | "array" | "$" => {
                self.text.push(UNKNOWN);
            }
            "string" => {
                let is_expansion =
                    |part: &Node<'_>| part.is_named() && part.kind() != "string_content";
                let expansions: Vec<_> = parts.into_iter().filter(is_expansion).collect();
                self.splits |= expansions.iter().any(|part| text(source, *part).contains('@'));
                let inside = node.start_byte() + 1..node.end_byte().saturating_sub(1);
                self.misread |= !own.starts_with('"');
                self.add_double_quoted(&gaps(source, inside, &expansions).join("\0"));
            }
            _ if parts.is_empty() => self.add_unquoted(own, unquoted),
            _ => {
                self.text.push(UNKNOWN);
                self.splits = true;
            }
        }
    }

    fn add_double_quoted(&mut self, text: &str) {
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            let escaped = chars.next_if(|next| c == '\\' && "$`\"\\\n".contains(*next));
            match (escaped, c) {
                (Some('\n'), _) => {}
                (Some(escaped), _) => self.text.push(escaped),
                (None, '$') if chars.peek().is_some_and(|next| !" /.|)\\".contains(*next)) => {
                    self.text.push(UNKNOWN);
                }
                (None, c) => self.text.push(c),
            }
        }
    }

    fn add_unquoted(&mut self, text: &str, unquoted: &mut String) {
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            match c {
                '\\' => self.text.extend(chars.next()),
                '*' | '?' => self.text.push(UNKNOWN),
                '~' if self.text.is_empty() || unquoted.ends_with('=') => self.text.push(UNKNOWN),
                _ => {
                    self.misread |= " \t\n;&|<>()'\"$`".contains(c);
                    self.text.push(c);
                    unquoted.push(c);
                }
            }
        }
    }

    /// The word with each `placeholder` marked as unknown, such as the `{}` that `find` fills in.
    pub(super) fn filling(&self, placeholder: &str) -> Self {
        Self { text: self.text.replace(placeholder, "\0"), ..*self }
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(UNKNOWN)
    }

    pub fn shown(&self) -> String {
        self.text.replace(UNKNOWN, "…")
    }

    /// The program that this word names, whatever its folder or case.
    pub(super) fn program_name(&self) -> Option<String> {
        // To zsh, `=rm` is the path of `rm`.
        let name = fold(self.text.rsplit('/').next()?.trim_start_matches('='));
        let name = name.strip_suffix(".exe").unwrap_or(&name);
        (!self.splits && !name.contains(UNKNOWN)).then(|| name.to_owned())
    }

    pub(super) fn could_be(&self, wanted: &str) -> bool {
        self.splits || fits(&self.text, wanted)
    }

    /// Whether a segment of this path is a wildcard that could match `name`. It must spell out some
    /// of the name, so a bare `*` does not count.
    pub fn could_name(&self, name: &str) -> bool {
        !self.is_known()
            && fold(&self.text).split('/').any(|part| {
                let spelled = part.trim_end_matches(".toml").replace([UNKNOWN, '.'], "");
                (spelled.len() > 2 || part.starts_with(".p")) && fits(part, name)
            })
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once(UNKNOWN) else { return pattern == text };
    let (middle, end) = rest.rsplit_once(UNKNOWN).unwrap_or(("", rest));
    let inside = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    inside.is_some_and(|inside| middle.split(UNKNOWN).all(|piece| inside.contains(piece)))
}
