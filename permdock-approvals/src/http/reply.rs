//! A response, for an adapter to translate.

use std::io::{self, Write};

use permdock_core::Problem;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// Names are in lower case, and values printable ASCII.
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn json(status: u16, value: &impl Serialize) -> Self {
        Self::serialised(status, "application/json", value)
    }

    /// `path` is the request's, and becomes the problem's `instance`.
    pub fn problem(mut problem: Problem, path: &str) -> Self {
        problem.instance = Some(path.to_owned());
        let mut reply = Self::serialised(problem.status, "application/problem+json", &problem);
        reply.headers.extend(problem.headers);
        reply
    }

    fn serialised(status: u16, content_type: &str, value: &impl Serialize) -> Self {
        let headers = vec![
            ("content-type", content_type.to_owned()),
            ("cache-control", "no-store".to_owned()),
            ("x-content-type-options", "nosniff".to_owned()),
        ];
        let mut body = Vec::new();
        match value.serialize(&mut Serializer::with_formatter(&mut body, Inert)) {
            Ok(()) => Self { status, headers, body },
            Err(_) => Self { status: 500, headers, body: Vec::new() },
        }
    }
}

/// Also escapes the characters that JSON allows raw and that a terminal would obey: the upper
/// control codes, and those that reorder text. Approvers read requesters' text with `curl`.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let is_active = |c: &char| matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let mut written = 0;
        for (at, active) in text.char_indices().filter(|(_, c)| is_active(c)) {
            write!(out, "{}\\u{:04x}", &text[written..at], u32::from(active))?;
            written = at + active.len_utf8();
        }
        out.write_all(&text.as_bytes()[written..])
    }
}
