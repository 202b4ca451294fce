//! Text that is kept for approvers to read.

const KEPT_CHARACTERS: usize = 200;

/// A person. The id comes first, because people choose their own names.
pub fn label(id: &str, name: Option<&str>) -> String {
    name.map_or_else(|| id.to_owned(), |name| format!("{id} ({name})"))
}

/// The start of a text and `…`, if it is too long for a name or a preview.
pub fn cut(text: &str) -> Option<String> {
    text.chars().nth(KEPT_CHARACTERS)?;
    Some(text.chars().take(KEPT_CHARACTERS - 1).chain(['…']).collect())
}

/// Whether [`cut`] could have made this text.
pub fn is_cut(text: &str) -> bool {
    text.ends_with('…') && text.chars().count() == KEPT_CHARACTERS
}
