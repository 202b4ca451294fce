//! Checks a syntax tree against its source.
//!
//! The grammar was made for editors, and parses a few constructs differently from bash. Each of
//! those leaves a trace: text that the tree skipped, or took for plain text. A command with such a
//! trace is treated as one that does not parse.

use std::ops::Range;

use tree_sitter::Node;

pub(super) fn text<'s>(source: &'s str, node: Node<'_>) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// The text in `range` before, between and after `children`.
pub(super) fn gaps<'s>(
    source: &'s str,
    range: Range<usize>,
    children: &[Node<'_>],
) -> Vec<&'s str> {
    let starts = [range.start].into_iter().chain(children.iter().map(Node::end_byte));
    let ends = children.iter().map(Node::start_byte).chain([range.end]);
    starts.zip(ends).map(|(start, end)| source.get(start..end).unwrap_or_default()).collect()
}

/// Whether bash reads this node as the tree does. `in_expression` is set inside `${…}` and
/// arithmetic, where single quotes do not always quote.
pub(super) fn is_faithful(
    source: &str,
    node: Node<'_>,
    parts: &[Node<'_>],
    in_expression: bool,
) -> bool {
    let own = text(source, node);
    let range = if node.kind() == "program" { 0..source.len() } else { node.byte_range() };
    let gaps = || gaps(source, range.clone(), parts).into_iter();
    match node.kind() {
        "comment" => source.get(..range.start).is_some_and(|before| {
            before.is_empty() || (before.ends_with([' ', '\t', '\n', ';']) && !in_expression)
        }),
        "raw_string" => !(in_expression && substitutes(own)),
        "ansi_c_string" => {
            let inside = own.get(2..).unwrap_or_default();
            unescaped(inside).filter(|(_, c)| *c == '\'').map(|(at, _)| at + 1).eq([inside.len()])
        }
        // The grammar ignores an empty pair of backticks, and `${x@P}` runs the commands that `x`
        // holds.
        "``" | "P" => false,
        "test_command" => own.starts_with("[["),
        "command_substitution" if own.ends_with('`') => {
            own.matches('`').count() == 2 && !own.contains(['\\', '#']) && gaps().all(is_blank)
        }
        "heredoc_redirect" => here_document_ends_there(source, parts) == Some(true),
        "string" | "heredoc_body" | "expansion" => !gaps().any(substitutes),
        "string_content" | "heredoc_content" => !substitutes(own),
        "word" | "regex" | "extglob_pattern" => {
            let breaks = |c| c == '\n' || c == ';' || (c == '|' && node.kind() == "word");
            let runs = substitutes(own) || own.contains("<(") || own.contains(">(");
            !runs && (in_expression || !unescaped(own).any(|(_, c)| breaks(c)))
        }
        "command"
        | "declaration_command"
        | "unset_command"
        | "file_redirect"
        | "concatenation"
        | "herestring_redirect"
        | "redirected_statement"
        | "variable_assignment"
        | "variable_assignments" => {
            gaps().all(|gap| is_blank(gap) && !gap.replace("\\\n", "").contains('\n'))
        }
        "program" => gaps().all(is_blank) && !source.contains("$\\\n"),
        _ if parts.is_empty() => !own.contains('\\'),
        _ => gaps().all(is_blank),
    }
}

/// Whether a gap is empty or really separates words. A line continuation by itself does not: bash
/// joins the words around it.
fn is_blank(gap: &str) -> bool {
    let joined = gap.replace("\\\n", "");
    joined.chars().all(|c| matches!(c, ' ' | '\t' | '\n')) && joined.is_empty() == gap.is_empty()
}

fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_escaped = false;
    text.char_indices().filter(move |(_, c)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && *c == '\\';
        !was_escaped && !is_escaped
    })
}

fn substitutes(text: &str) -> bool {
    unescaped(text).any(|(at, c)| c == '`' || text[at..].starts_with("$("))
}

/// Whether a text holds `name[$(…)]`, which several builtins and all arithmetic would run.
pub(super) fn has_live_subscript(text: &str) -> bool {
    text.split(']').any(|part| {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let open = part.match_indices('[').find(|(at, _)| part[..*at].ends_with(is_name));
        open.is_some_and(|(at, _)| part[at..].contains("$(") || part[at..].contains('`'))
    })
}

/// Whether a here-document's delimiter turns expansion off.
pub(super) fn is_quoted(delimiter: &str) -> bool {
    delimiter.starts_with(['\'', '"', '\\'])
}

/// Whether bash ends a here-document where the tree does. The grammar also ends one at an indented
/// delimiter, or at a line that merely starts with the delimiter.
fn here_document_ends_there(source: &str, parts: &[Node<'_>]) -> Option<bool> {
    let position = |kind| parts.iter().position(|part| part.kind() == kind);
    let (start, end) = (parts[position("heredoc_start")?], parts[position("heredoc_end")?]);
    let written = text(source, start);
    let delimiter = written.trim_matches(['\'', '"']).trim_start_matches('\\');
    let is_simple = delimiter.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
        && (is_quoted(written) || written == delimiter)
        && source.get(start.end_byte()..)?.starts_with([' ', '\n']);
    let head = parts.get(..position("heredoc_body")?)?.last()?;
    let (rest_of_line, lines) = source.get(head.end_byte()..end.end_byte())?.split_once('\n')?;
    let lines = if is_quoted(written) { lines.to_owned() } else { lines.replace("\\\n", "") };
    let strips_tabs = position("<<-").is_some();
    let is_end =
        |line: &str| delimiter == if strips_tabs { line.trim_start_matches('\t') } else { line };
    let mut lines = lines.rsplit('\n');
    Some(
        is_simple
            && rest_of_line.trim().is_empty()
            && !source.get(start.end_byte()..head.end_byte())?.replace("\\\n", "").contains('\n')
            && lines.next().is_some_and(is_end)
            && !lines.any(is_end)
            && matches!(source.as_bytes().get(end.end_byte()), None | Some(b'\n')),
    )
}
