//! A response, free of any framework's types.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use permdock_core::Problem;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::legible::inert_json;

/// A whole response.
#[derive(Debug)]
pub struct Reply {
    /// The HTTP status.
    pub status: u16,
    /// Names are in lower case, and values printable ASCII.
    pub headers: Vec<(&'static str, String)>,
    /// The bytes to send.
    pub body: Vec<u8>,
}

impl Reply {
    /// `value` as JSON, which nothing may cache.
    pub fn json(status: u16, value: &impl Serialize) -> Self {
        Self::serialised(status, "application/json", value)
    }

    /// A 303 to `location`, in which any character that a header cannot hold is escaped.
    pub fn redirect(location: &str) -> Self {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b' ');
        let location = utf8_percent_encode(location, ESCAPED).to_string();
        Self { status: 303, headers: vec![("location", location)], body: Vec::new() }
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

/// Also escapes the unseen characters that JSON allows raw, because approvers read requesters'
/// text in a terminal, with `curl`.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        out.write_all(inert_json(text).as_bytes())
    }
}
