//! Makes other people's text safe in a terminal.

use permdock_approvals::legible::is_unseen;

/// Someone else's text as one line, which cannot move the cursor, hide or reorder anything.
pub(crate) fn inert(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unseen(character) {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

/// JSON of the same meaning, in which what a terminal would act on is escaped.
pub(crate) fn inert_json(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for character in json.chars() {
        if character > '~' && is_unseen(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                text += &format!("\\u{unit:04x}");
            }
        } else {
            text.push(character);
        }
    }
    text
}
