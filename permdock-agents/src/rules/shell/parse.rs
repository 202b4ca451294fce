//! Runs tree-sitter's bash grammar, on a budget. It keeps its stack on the heap.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

/// An ordinary character of a word, to bash and to the grammar.
const FILLER: u8 = b'%';
const CHUNK: usize = 256;
/// The grammar's scanner looks ahead, at worst to the end of the text from every token.
const MOST_CHUNKS: usize = 8192;
/// The parser reports once in a hundred steps.
const MOST_REPORTS: usize = 2000;
/// An error after a pipeline costs the square of its length, in one step of the parser. So later
/// pipes are masked: harmless in quoted text, and noticed as a misread word anywhere else.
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

/// The source, without the things that are part of a word to bash and special to the grammar.
/// Offsets stay the same, and words are read from the source itself.
fn masked(source: &str) -> Vec<u8> {
    let bytes = source.as_bytes();
    let has_expressions = source.contains("[[") || source.contains("((");
    let first_surplus_pipe = source.match_indices('|').nth(MOST_PIPES).map(|(at, _)| at);
    let mask = |(at, byte): (usize, &u8)| {
        let starts_word = at == 0 || b" \t\n;&|(".contains(&bytes[at - 1]);
        let is_ordinary = match &bytes[at..] {
            [b'\t' | b'\n', ..] => false,
            [b'|', ..] => first_surplus_pipe.is_some_and(|first| at >= first),
            // `[` is a program like any other, and the grammar drops a `-` before `<<`.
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
