//! Makes other people's text safe to show on a page, in a terminal or in JSON.
//!
//! [`is_unseen`] is the one definition of which characters are unsafe. The other functions differ
//! in how they spell such a character, and in the few that they let through on purpose.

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

/// Text as one line, which cannot move a cursor, or hide or reorder anything.
pub fn inert(text: &str) -> String {
    spell_out(text, is_unseen)
}

/// Like [`inert`], but it keeps the joiners, spaces and emoji forms that names and notes need in
/// many languages.
pub fn inert_prose(text: &str) -> String {
    let is_prose = |c| matches!(c, '\u{a0}' | '\u{200c}' | '\u{200d}' | '\u{3000}' | '\u{fe0f}');
    spell_out(text, |c| is_unseen(c) && !is_prose(c))
}

/// A name or an id for use inside a sentence. Quotes and backslashes are escaped too.
pub fn inert_name(text: &str) -> String {
    inert_prose(&text.escape_debug().to_string())
}

/// JSON, or a part of it, with the same meaning and with `\u` escapes for unseen characters.
///
/// The ASCII control codes stay: inside a string JSON has escaped them, and outside they are layout.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    if json.bytes().all(|byte| byte <= b'~') {
        return json.into();
    }
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        if c > '~' && is_unseen(c) {
            text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            text.push(c);
        }
    }
    text.into()
}

fn spell_out(text: &str, is_unsafe: impl Fn(char) -> bool) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Whether a character is invisible, passes for a space, or acts on the text around it.
///
/// The gate's tokens bind a summary that is escaped by this test. If the answer for a character
/// changes, an open request for a call that holds it must be asked for again.
pub fn is_unseen(c: char) -> bool {
    // Unicode counts these fillers and selectors as letters, symbols or accents.
    let draws_nothing = matches!(c,
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{fffc}'
        | '\u{1d159}' | '\u{e0100}'..='\u{e01ef}');
    c.is_control() || draws_nothing || !c.is_ascii() && is_unprintable(c)
}

/// The standard library's table of printable characters is reachable only through `escape_debug`,
/// which also escapes an accent unless it follows a letter. So `c` is tested after one.
fn is_unprintable(c: char) -> bool {
    let mut pair = [b'a'; 5];
    let end = 1 + c.encode_utf8(&mut pair[1..]).len();
    str::from_utf8(&pair[..end]).is_ok_and(|pair| pair.escape_debug().nth(2).is_some())
}
