//! Values and times as people read them.

use jiff::Timestamp;
use serde_json::Value;

/// Spells out the characters that could hide, reorder or fake the text around them.
pub(super) fn line(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let is_unseen = matches!(c,
            '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
        if c.is_control() || is_unseen {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Like [`line`], but a note keeps its line breaks.
pub(super) fn note(note: Option<&str>) -> String {
    note.unwrap_or_default().lines().map(line).collect::<Vec<_>>().join("\n")
}

pub(super) fn value(value: &Value) -> String {
    match value {
        Value::String(text) if !text.trim().is_empty() => line(text),
        other => line(&other.to_string()),
    }
}

/// Reads `Bank account` for `bank_account`.
pub(super) fn label(name: &str) -> String {
    let name = line(name).replace(['_', '.'], " ");
    let mut rest = name.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}

/// Rounded down, so that nobody counts on time that is not there.
pub(super) fn span(seconds: i64) -> String {
    match (seconds / 86_400, seconds / 3_600, seconds / 60) {
        (days @ 2.., _, _) => format!("{days} days"),
        (_, hours @ 1.., minutes) if minutes % 60 == 0 => format!("{hours} h"),
        (_, hours @ 1.., minutes) => format!("{hours} h {} min", minutes % 60),
        (_, _, minutes @ 1..) => format!("{minutes} min"),
        _ => "under a minute".to_owned(),
    }
}

pub(super) struct Moment {
    pub(super) exact: String,
    pub(super) ago: String,
}

impl Moment {
    pub(super) fn of(then: Timestamp, now: Timestamp) -> Self {
        let ago = match now.duration_since(then).as_secs() {
            ..60 => "just now".to_owned(),
            seconds => format!("{} ago", span(seconds)),
        };
        Self { exact: format!("{then:.0}"), ago }
    }
}
