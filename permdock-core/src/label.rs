//! Text that is kept for approvers to read.

const SHOWN_CHARACTERS: usize = 200;

/// A person. The id comes first, because people choose their own names.
pub fn label(id: &str, name: Option<&str>) -> String {
    name.map_or_else(|| id.to_owned(), |name| format!("{id} ({name})"))
}

/// The start of a text and `…`, if it is too long to keep.
pub(crate) fn cut(text: &str) -> Option<String> {
    text.chars().nth(SHOWN_CHARACTERS)?;
    Some(text.chars().take(SHOWN_CHARACTERS - 1).chain(['…']).collect())
}
