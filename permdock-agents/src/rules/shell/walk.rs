//! Finds the simple commands in a syntax tree, without recursion.

use std::collections::HashMap;

use tree_sitter::Node;

use super::parse::{Parsed, parse};
use super::trust::{self, children, text};
use super::{DEEPEST_NESTING, Script, Word};

/// The kinds of node in a literal command. An allow rule with a specifier matches no command that
/// has any other.
const LITERAL: &[&str] = &[
    "program",
    "list",
    "pipeline",
    "command",
    "command_name",
    "word",
    "number",
    "string",
    "string_content",
    "raw_string",
    "concatenation",
    "comment",
    "redirected_statement",
    "file_redirect",
    "file_descriptor",
    "declaration_command",
    "unset_command",
    "variable_name",
];
const BLOCKS: &[&str] = &[
    "subshell",
    "compound_statement",
    "command_substitution",
    "process_substitution",
    "do_group",
    "if_statement",
    "case_statement",
    "expansion",
    "arithmetic_expansion",
    "subscript",
    "array",
    "parenthesized_expression",
];
const EXPRESSIONS: &[&str] = &["expansion", "arithmetic_expansion", "subscript"];
const COMMANDS: &[&str] = &["command", "declaration_command", "unset_command"];
/// Words that bash never takes for a program, and the grammar sometimes does.
const KEYWORDS: &[&str] = &[
    "{", "}", "!", "if", "then", "elif", "else", "fi", "for", "select", "while", "until", "do",
    "done", "case", "esac", "function",
];

impl Script {
    /// The simple commands of `source`, each with its depth.
    pub(super) fn walk(&mut self, source: &str, depth: usize) -> Option<Vec<(Vec<Word>, usize)>> {
        let tree = match parse(source) {
            Parsed::Tree(tree) => tree,
            Parsed::TooLarge => return None,
            Parsed::Invalid => {
                self.unclear = true;
                return Some(Vec::new());
            }
        };
        let mut commands = Vec::new();
        // The grammar makes arguments after a redirect children of the redirect. They are collected
        // here, to be given back to their command.
        let mut trailing: HashMap<usize, Vec<Node<'_>>> = HashMap::new();
        let mut pending = vec![(tree.root_node(), depth, false)];
        while let Some((node, depth, in_expression)) = pending.pop() {
            let (kind, mut parts) = (node.kind(), children(node));
            if depth > DEEPEST_NESTING {
                return None;
            }
            self.unclear |= !trust::is_faithful(source, node, &parts, in_expression);
            let is_declared = kind == "variable_assignment" && trailing.contains_key(&node.id());
            self.literal &= !node.is_named() || LITERAL.contains(&kind) || is_declared;
            // Offsets are noted only for the outer command. In a text given to `sh -c` they would
            // be relative to that text.
            if !self.runs_text {
                self.note_place(node, &parts);
            }
            match kind {
                _ if COMMANDS.contains(&kind) => {
                    let mut nodes = own_words(node, &parts);
                    if kind == "declaration_command" {
                        trailing.extend(nodes.iter().map(|node| (node.id(), Vec::new())));
                    }
                    nodes.extend(trailing.remove(&node.id()).unwrap_or_default());
                    commands.push((self.command(source, &nodes), depth));
                }
                "redirected_statement" => {
                    let stray: Vec<_> = parts.iter().copied().flat_map(stray_words).collect();
                    match last_command(node) {
                        _ if stray.is_empty() => {}
                        Some(last) => _ = trailing.entry(last.id()).or_default().splice(..0, stray),
                        None => commands.push((self.command(source, &stray), depth)),
                    }
                }
                "file_redirect" => self.redirect(source, node, &parts),
                "variable_assignment" => {
                    let value = node.child_by_field_name("value");
                    self.note(Word::of(source, value.as_slice()));
                }
                "raw_string" => self.unclear |= trust::has_live_subscript(text(source, node)),
                "heredoc_redirect" => {
                    let start = parts.iter().find(|part| part.kind() == "heredoc_start");
                    let is_quoted = start.is_some_and(|s| trust::is_quoted(text(source, *s)));
                    parts.retain(|part| match part.kind() {
                        "heredoc_start" => false,
                        "heredoc_body" => !is_quoted,
                        _ => true,
                    });
                }
                _ => {}
            }
            let depth = depth + usize::from(BLOCKS.contains(&kind));
            let in_expression = kind != "command_substitution"
                && (in_expression
                    || EXPRESSIONS.contains(&kind)
                    || parts.first().is_some_and(|first| first.kind() == "(("));
            pending.extend(parts.into_iter().rev().map(|part| (part, depth, in_expression)));
        }
        Some(commands)
    }

    fn note_place(&mut self, node: Node<'_>, parts: &[Node<'_>]) {
        match node.kind() {
            "raw_string" => self.quoted.push(node.start_byte() + 1..node.end_byte() - 1),
            "string_content" => self.quoted.push(node.byte_range()),
            "heredoc_redirect" => {
                let body = parts.iter().find(|part| part.kind() == "heredoc_body");
                self.documents.extend(body.map(Node::byte_range));
            }
            _ => {}
        }
    }

    fn command(&mut self, source: &str, nodes: &[Node<'_>]) -> Vec<Word> {
        let touching = nodes.chunk_by(|left, right| left.end_byte() == right.start_byte());
        let words: Vec<_> = touching.map(|nodes| Word::of(source, nodes)).collect();
        self.unclear |= words.first().is_some_and(|program| is_not_a_program(&program.text));
        words.iter().for_each(|word| self.note(word.clone()));
        words
    }

    fn note(&mut self, word: Word) {
        self.literal &= word.is_known();
        self.unclear |= word.misread || trust::has_live_subscript(&word.text);
        self.words.push(word);
    }

    /// Records a redirect. The command stays literal only if the redirect joins two streams or goes
    /// to `/dev/null`.
    fn redirect(&mut self, source: &str, node: Node<'_>, parts: &[Node<'_>]) {
        if closes(parts) {
            return;
        }
        let target = Word::of(source, node.child_by_field_name("destination").as_slice());
        let duplicates = parts.iter().any(|part| matches!(part.kind(), ">&" | "<&"));
        let is_stream = duplicates && matches!(target.text.as_str(), "0" | "1" | "2");
        if !is_stream && target.text != "/dev/null" {
            self.literal = false;
            let writes = parts.iter().any(|part| part.kind().contains('>'));
            self.outputs.extend(writes.then(|| target.clone()));
        }
        self.note(target);
    }
}

/// Whether a word only precedes the real program: a keyword, an assignment or the `{fd}` of a
/// redirect.
pub(super) fn is_not_a_program(word: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && !name.contains('/');
    KEYWORDS.contains(&word)
        || word.starts_with('{')
        || word.split_once('=').is_some_and(|(name, _)| is_name(name))
        || (!word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit()))
}

fn closes(redirect: &[Node<'_>]) -> bool {
    redirect.iter().any(|part| matches!(part.kind(), ">&-" | "<&-"))
}

fn own_words<'t>(command: Node<'t>, parts: &[Node<'t>]) -> Vec<Node<'t>> {
    let words = parts.iter().flat_map(|part| match part.kind() {
        "variable_assignment" if command.kind() == "command" => Vec::new(),
        "comment" | "subshell" | "herestring_redirect" => Vec::new(),
        "file_redirect" => stray_words(*part),
        _ => vec![*part],
    });
    words.collect()
}

fn stray_words(redirect: Node<'_>) -> Vec<Node<'_>> {
    let field =
        |name| redirect.children_by_field_name(name, &mut redirect.walk()).collect::<Vec<_>>();
    match redirect.kind() {
        "file_redirect" => {
            let target = usize::from(!closes(&children(redirect)));
            let words = field("destination");
            let touching = words.chunk_by(|left, right| left.end_byte() == right.start_byte());
            touching.skip(target).flatten().copied().collect()
        }
        "heredoc_redirect" => field("argument")
            .into_iter()
            .chain(field("redirect").into_iter().flat_map(stray_words))
            .collect(),
        _ => Vec::new(),
    }
}

/// The command that a redirect at the end of a statement belongs to.
fn last_command(mut node: Node<'_>) -> Option<Node<'_>> {
    loop {
        node = match node.kind() {
            "redirected_statement" => node.child_by_field_name("body")?,
            "list" | "pipeline" | "negated_command" => children(node).pop()?,
            kind => return COMMANDS.contains(&kind).then_some(node),
        };
    }
}
