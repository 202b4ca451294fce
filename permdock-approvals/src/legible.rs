//! Splits a shown value so that a page or a terminal can hide no part of it.

use std::borrow::Cow;

/// More blank space than this could push the rest of a value out of sight.
const WIDEST_GAP: usize = 40;
const TAB_WIDTH: usize = 8;
const MOST_LINE_BREAKS: usize = 4;
/// A taller stack of accents paints over the lines around it.
const MOST_MARKS: usize = 4;

/// One stretch of a value.
#[derive(Debug)]
pub enum Piece<'a> {
    /// Text with its line breaks and tabs. Every other unseen character is spelled out.
    Text(Cow<'a, str>),
    /// Blank space that is better counted than displayed.
    Gap {
        /// The spaces, tabs and line breaks themselves.
        blanks: &'a str,
        /// Such as `300 spaces`.
        count: String,
    },
}

/// The whole of `value`, in order.
pub fn pieces(value: &str) -> Vec<Piece<'_>> {
    let is_blank = |c: char| matches!(c, ' ' | '\t' | '\n');
    let (mut pieces, mut taken, mut at) = (Vec::new(), 0, 0);
    while let Some(start) = value[at..].find(is_blank).map(|offset| at + offset) {
        at = value[start..].find(|c| !is_blank(c)).map_or(value.len(), |offset| start + offset);
        // The indentation of the next line is judged by itself, so that code keeps its shape.
        let line = value[start..at].rfind('\n').map_or(start, |offset| start + offset + 1);
        for (from, to) in [(start, line), (line, at)] {
            let blanks = &value[from..to];
            let is_trailing = from == line && to == value.len() && from < to;
            if is_trailing || is_large(blanks) {
                pieces.push(Piece::Text(spelled_out(&value[taken..from])));
                pieces.push(Piece::Gap { blanks, count: count(blanks) });
                taken = to;
            }
        }
    }
    pieces.push(Piece::Text(spelled_out(&value[taken..])));
    pieces
}

fn is_large(blanks: &str) -> bool {
    let width = |line: &str| line.len() + line.matches('\t').count() * (TAB_WIDTH - 1);
    blanks.matches('\n').count() > MOST_LINE_BREAKS
        || blanks.split('\n').any(|line| width(line) > WIDEST_GAP)
}

fn count(blanks: &str) -> String {
    let kinds = [(' ', "space"), ('\t', "tab"), ('\n', "line break")];
    let counts =
        kinds.into_iter().filter_map(|(blank, name)| match blanks.matches(blank).count() {
            0 => None,
            1 => Some(format!("1 {name}")),
            many => Some(format!("{many} {name}s")),
        });
    counts.collect::<Vec<_>>().join(", ")
}

fn spelled_out(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return text.into();
    }
    let (mut shown, mut marks) = (String::with_capacity(text.len()), 0);
    for c in text.chars() {
        // The standard library escapes a combining mark that stands alone.
        marks = if !c.is_ascii() && c.escape_debug().len() > 1 { marks + 1 } else { 0 };
        if marks > MOST_MARKS || is_unseen(c) && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

/// Whether a character is invisible, passes for a space, or acts on the text around it.
pub fn is_unseen(c: char) -> bool {
    // Unicode counts these fillers and selectors as letters, symbols or accents.
    let draws_nothing = matches!(c,
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{fffc}'
        | '\u{1d159}' | '\u{e0100}'..='\u{e01ef}');
    // After a letter, the standard library escapes what is unprintable and spares accents.
    let is_unprintable = || String::from_iter(['a', c]).escape_debug().count() > 2;
    c.is_control() || draws_nothing || !c.is_ascii() && is_unprintable()
}
