//! Reads an export line by line.

use std::io::{BufRead, Read};

use super::error::VerifyError;
use crate::evidence::lines::{FORMAT, Line};

const MAX_LINE_BYTES: u64 = 1024 * 1024;

pub(super) struct Lines<'a> {
    input: &'a mut dyn BufRead,
    pub(super) number: u64,
    text: Vec<u8>,
}

impl<'a> Lines<'a> {
    /// Reads the header.
    pub(super) fn open(input: &'a mut dyn BufRead) -> Result<Self, VerifyError> {
        let mut lines = Self { input, number: 0, text: Vec::new() };
        match lines.next() {
            Ok(Some(Line::PermdockEvidence { v: 1..=FORMAT })) => Ok(lines),
            Ok(Some(Line::PermdockEvidence { v })) => Err(VerifyError::UnknownFormat(v)),
            Err(error @ VerifyError::Input(_)) => Err(error),
            _ if lines.text.starts_with(b"\xff\xfe") => {
                Err(lines.flawed("this file is UTF-16; convert it to UTF-8"))
            }
            _ => Err(lines.flawed("this is not a PermDock evidence export")),
        }
    }

    pub(super) fn next(&mut self) -> Result<Option<Line>, VerifyError> {
        loop {
            self.text.clear();
            self.number += 1;
            // As bytes, because text that is not UTF-8 is damage and not a failure to read.
            let read = (&mut self.input).take(MAX_LINE_BYTES).read_until(b'\n', &mut self.text)?;
            let text =
                self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text).trim_ascii();
            if read == 0 {
                return Ok(None);
            } else if read as u64 == MAX_LINE_BYTES {
                return Err(self.flawed("a line is over 1 MiB"));
            } else if !text.is_empty() {
                return serde_json::from_slice(text).map(Some).map_err(|error| {
                    if !self.text.ends_with(b"\n") && error.is_eof() {
                        return self.cut_short();
                    }
                    self.flawed(format!(
                        "not a line of an export: {:.200}",
                        error.to_string().escape_debug().to_string()
                    ))
                });
            }
        }
    }

    pub(super) fn cut_short(&self) -> VerifyError {
        VerifyError::CutShort { line: self.number }
    }

    /// Whether the record at position `wanted` comes later in this chain. It consumes the lines
    /// that it reads.
    pub(super) fn has_later(&mut self, wanted: i64) -> bool {
        while let Ok(Some(Line::Record { position, .. })) = self.next() {
            if position == wanted {
                return true;
            }
        }
        false
    }

    pub(super) fn flawed(&self, problem: impl Into<String>) -> VerifyError {
        VerifyError::File { line: self.number, problem: problem.into() }
    }
}
