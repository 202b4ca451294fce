//! Makes someone else's text safe to read.

use std::ops::RangeInclusive;

use permdock_approvals::secrets::REDACTED;

/// Characters that count as printable and draw nothing: joiners, fillers and variation selectors.
const BLANK: &[RangeInclusive<char>] = &[
    '\u{34f}'..='\u{34f}',
    '\u{115f}'..='\u{1160}',
    '\u{17b4}'..='\u{17b5}',
    '\u{180b}'..='\u{180f}',
    '\u{2800}'..='\u{2800}',
    '\u{3164}'..='\u{3164}',
    '\u{fe00}'..='\u{fe0f}',
    '\u{ffa0}'..='\u{ffa0}',
    '\u{e0100}'..='\u{e01ef}',
];

/// Writes `\u{1b}` for each character that could hide or reorder text. Line breaks and tabs stay.
///
/// Text that itself reads `\u{` or `[redacted]` has its first character spelled out too, so those
/// always come from PermDock.
pub(super) fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let is_spelled_out = match c {
            '\n' | '\t' => false,
            '\\' => text[at..].starts_with("\\u{"),
            '[' => text[at..].starts_with(REDACTED),
            _ => c.is_control() || (!c.is_ascii() && is_unseen(c)),
        };
        match is_spelled_out {
            true => shown.extend(c.escape_unicode()),
            false => shown.push(c),
        }
    }
    shown
}

fn is_unseen(c: char) -> bool {
    // After a letter, the standard library escapes what is unprintable and spares accents.
    BLANK.iter().any(|blank| blank.contains(&c)) || format!("a{c}").escape_debug().count() > 2
}

/// Spells out the line breaks of a text that is already [`visible`].
pub(super) fn unbroken(shown: &str) -> String {
    shown.replace('\n', "\\u{a}")
}

/// A short line for a log or an error, which padding cannot push out of view.
pub(crate) fn one_line(text: &str, longest: usize) -> String {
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
