//! Makes someone else's text safe to read.

use permdock_approvals::legible::is_unseen;
use permdock_approvals::secrets::REDACTED;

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
            _ => is_unseen(c),
        };
        match is_spelled_out {
            true => shown.extend(c.escape_unicode()),
            false => shown.push(c),
        }
    }
    shown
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
            _ if !c.is_ascii() && is_unseen(c) => shown.extend(c.escape_unicode()),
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
