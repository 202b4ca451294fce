//! Writes a catalog, and reads one as people save it.

use serde::Deserialize;

use super::model::Catalog;

pub(super) const FORMAT: u64 = 1;
/// With the size limit, this keeps `permdock doctor` within 1 GiB.
const MAX_OBJECTS: usize = 1_500_000;
/// An object or an array is written on one line if it is no longer than this.
const SHORT: usize = 110;

/// Why a file cannot be read as a catalog.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidCatalog {
    /// It is over [`Catalog::MAX_BYTES`].
    #[error("the file is larger than {} MiB, the limit for a catalog", Catalog::MAX_BYTES >> 20)]
    TooLarge,
    /// It is within that size, and has so many objects that they would not fit in memory.
    #[error("the file has more than {MAX_OBJECTS} objects, the limit for a catalog")]
    TooManyObjects,
    /// It has nothing but white space.
    #[error("the file is empty")]
    Empty,
    /// It starts with a UTF-16 byte order mark, or has that encoding's zero bytes.
    #[error("the file is UTF-16; save it as UTF-8")]
    Utf16,
    /// It is not UTF-8.
    #[error("the file is not UTF-8 text, so it is not a PermDock catalog")]
    NotText,
    /// A merge was left unfinished at this line.
    #[error("line {0} is a merge-conflict marker; finish the merge and write the catalog again")]
    Conflict(usize),
    /// The JSON stops before its end.
    #[error("the file is cut short: its JSON ends in the middle")]
    Truncated,
    /// It is some other kind of file.
    #[error(
        "the file is not a PermDock catalog, which is a JSON object with a `permdockCatalog` version"
    )]
    NotACatalog,
    /// A later PermDock wrote it, in this format.
    #[error(
        "the catalog is of version {0}, newer than the {FORMAT} that this PermDock reads; upgrade PermDock"
    )]
    Newer(u64),
    /// It is a catalog with a mistake in it.
    #[error("the catalog is damaged at line {line}: {cause}")]
    Damaged {
        /// From 1.
        line: usize,
        /// What was wrong there.
        cause: String,
    },
}

impl Catalog {
    /// The size of the largest file that [`from_json`](Self::from_json) reads.
    pub const MAX_BYTES: usize = 64 << 20;

    /// The text of the file: the same bytes for the same policy.
    pub fn to_json(&self) -> String {
        // Every key is a string, so this cannot fail.
        join_short_values(&serde_json::to_string_pretty(self).unwrap_or_default())
    }

    /// Reads a file in UTF-8, with or without a byte order mark, and with any line endings.
    pub fn from_json(bytes: &[u8]) -> Result<Self, InvalidCatalog> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Header {
            permdock_catalog: Option<u64>,
        }

        let text = text(bytes)?;
        let marker = text
            .lines()
            .position(|line| ["<<<<<<<", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)));
        match serde_json::from_str(text) {
            _ if !text.contains("\"permdockCatalog\"") && !is_start_of_a_catalog(text) => {
                Err(InvalidCatalog::NotACatalog)
            }
            Ok(Header { permdock_catalog: Some(FORMAT) }) => {
                serde_json::from_str(text).map_err(|error| damaged(&error))
            }
            Ok(Header { permdock_catalog: Some(newer) }) if newer > FORMAT => {
                Err(InvalidCatalog::Newer(newer))
            }
            Ok(_) => Err(InvalidCatalog::NotACatalog),
            Err(error) => Err(match marker {
                Some(line) => InvalidCatalog::Conflict(line + 1),
                None if error.is_eof() => InvalidCatalog::Truncated,
                None => damaged(&error),
            }),
        }
    }
}

fn text(bytes: &[u8]) -> Result<&str, InvalidCatalog> {
    if bytes.len() > Catalog::MAX_BYTES {
        return Err(InvalidCatalog::TooLarge);
    }
    if bytes.iter().filter(|&&byte| byte == b'{').count() > MAX_OBJECTS {
        return Err(InvalidCatalog::TooManyObjects);
    }
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..] = bytes {
        return Err(InvalidCatalog::Utf16);
    }
    let text = str::from_utf8(bytes).map_err(|error| match error.error_len() {
        None => InvalidCatalog::Truncated,
        Some(_) => InvalidCatalog::NotText,
    })?;
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() { Err(InvalidCatalog::Empty) } else { Ok(text) }
}

fn is_start_of_a_catalog(text: &str) -> bool {
    let rest = text.trim().strip_prefix('{');
    rest.is_some_and(|rest| "\"permdockCatalog\"".starts_with(rest.trim_start()))
}

fn damaged(error: &serde_json::Error) -> InvalidCatalog {
    // The message may quote any amount of the file.
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let cause = cause.chars().take(300).map(|character| match character {
        '"' | '\'' | '\\' => character.to_string(),
        _ => character.escape_debug().to_string(),
    });
    InvalidCatalog::Damaged { line: error.line(), cause: cause.collect() }
}

fn join_short_values(pretty: &str) -> String {
    let (mut lines, mut opened) = (Vec::<String>::new(), Vec::new());
    for line in pretty.lines() {
        lines.push(line.to_owned());
        if line.ends_with(['{', '[']) {
            opened.push(lines.len() - 1);
        } else if line.trim_start().starts_with(['}', ']'])
            && let Some(start) = opened.pop()
            && lines[start..]
                .iter()
                .map(|line| line.trim_matches([' ', ',']).len() + 2)
                .sum::<usize>()
                <= SHORT
        {
            for part in lines.split_off(start + 1) {
                let (joined, part) = (&mut lines[start], part.trim_start());
                if !joined.ends_with('[') && !part.starts_with(']') {
                    joined.push(' ');
                }
                joined.push_str(part);
            }
        }
    }
    lines.join("\n") + "\n"
}
