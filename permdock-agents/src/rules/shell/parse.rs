//! Runs tree-sitter's bash grammar, with limits on its work. The parser does not recurse, so deep
//! nesting cannot overflow the stack.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

/// What `masked` substitutes. Both bash and the grammar read it as an ordinary part of a word.
const FILLER: u8 = b'%';
const CHUNK: usize = 256;
/// Limits how much the parser may read. Its scanner can look ahead to the end of the text from
/// every token, which takes quadratic time.
const MOST_CHUNKS: usize = 8192;
/// Limits the parser's steps. It calls the progress callback once in a hundred of them.
const MOST_REPORTS: usize = 2000;
/// A syntax error after a long pipeline takes quadratic time within one step, where the limits
/// above cannot stop it. So pipes past this many are masked. In quoted text that changes nothing,
/// and anywhere else it is noticed as a misread word.
const MOST_PIPES: usize = 512;

pub(super) enum Parsed {
    Tree(Tree),
    Invalid,
    TooLarge,
}

pub(super) fn parse(source: &str) -> Parsed {
    let mut parser = Parser::new();
    if source.contains('\0') || parser.set_language(&tree_sitter_bash::LANGUAGE.into()).is_err() {
        return Parsed::Invalid;
    }
    let text = masked(source);
    let (chunks, reports) = (Cell::new(0), Cell::new(0));
    let is_spent = || chunks.get() > MOST_CHUNKS || reports.get() > MOST_REPORTS;
    let mut read = |at: usize, _| {
        chunks.set(chunks.get() + 1);
        let rest = text.get(at..).filter(|_| !is_spent()).unwrap_or_default();
        &rest[..rest.len().min(CHUNK)]
    };
    let mut report = |state: &ParseState| {
        reports.set(reports.get() + 1);
        if state.has_error() || is_spent() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut report);
    match parser.parse_with_options(&mut read, None, Some(options)) {
        _ if is_spent() => Parsed::TooLarge,
        Some(tree) if !tree.root_node().has_error() => Parsed::Tree(tree),
        _ => Parsed::Invalid,
    }
}

/// The source, with `FILLER` for each byte that bash reads as part of a word but the grammar would
/// treat specially. Offsets do not move, so words can be read from the original.
fn masked(source: &str) -> Vec<u8> {
    let bytes = source.as_bytes();
    let has_expressions = source.contains("[[") || source.contains("((");
    let first_surplus_pipe = source.match_indices('|').nth(MOST_PIPES).map(|(at, _)| at);
    let mask = |(at, byte): (usize, &u8)| {
        let starts_word = at == 0 || b" \t\n;&|(".contains(&bytes[at - 1]);
        let is_ordinary = match &bytes[at..] {
            [b'\t' | b'\n', ..] => false,
            [b'|', ..] => first_surplus_pipe.is_some_and(|first| at >= first),
            // To bash, `[` is an ordinary program. A lone `-` is masked because the grammar drops
            // it before `<<`.
            [b'[' | b'-', b' ', ..] => starts_word,
            [b'=', b'=' | b'~', b' ', ..] => starts_word && !has_expressions,
            // The grammar takes `1#` for the start of a number in another base.
            [b'#', ..] => !has_expressions && bytes[..at].last().is_some_and(u8::is_ascii_digit),
            _ => !byte.is_ascii() || byte.is_ascii_control(),
        };
        if is_ordinary { FILLER } else { *byte }
    };
    bytes.iter().enumerate().map(mask).collect()
}
