//! Values and times as people read them.

use jiff::Timestamp;
use permdock_core::engine::cut;
use serde_json::Value;

pub(super) use crate::legible::inert_prose as line;
use crate::legible::{Piece, pieces};

/// Like [`line`], but a note keeps its line breaks.
pub(super) fn note(note: Option<&str>) -> String {
    note.unwrap_or_default().lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Longer text, or text with a line break, is set like code.
const LONGEST_INLINE: usize = 60;

/// One shown value, whole.
pub(super) struct Field {
    pub(super) name: String,
    /// Each stretch of text, with its count if it is a gap.
    pub(super) pieces: Vec<(String, Option<String>)>,
    pub(super) is_block: bool,
}

impl Field {
    pub(super) fn of(name: &str, text: &str) -> Self {
        let pieces = pieces(text).into_iter().map(|piece| match piece {
            Piece::Text(text) => (text.into_owned(), None),
            Piece::Gap { blanks, count } => (blanks.to_owned(), Some(count)),
        });
        let is_block = text.contains('\n') || text.chars().nth(LONGEST_INLINE).is_some();
        Self { name: label(name), pieces: pieces.collect(), is_block }
    }
}

/// A string as it is, unless that would look like nothing, and any other value as JSON.
pub(super) fn value(value: &Value) -> String {
    match value {
        Value::String(text) if !text.is_empty() => text.clone(),
        other => other.to_string(),
    }
}

/// The start of a value on one line, for telling one request from another.
pub(super) fn glimpse(shown: &Value) -> String {
    let text = value(shown);
    line(&cut(&text).unwrap_or(text))
}

/// Reads `Bank account` for `bank_account`.
pub(super) fn label(name: &str) -> String {
    // In a request for several rows, a row's id comes first, and must stay as it is.
    let name = line(name);
    let (row, field) = name.split_at(name.rfind(": ").unwrap_or_default());
    let name = row.to_owned() + &field.replace(['_', '.'], " ");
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
