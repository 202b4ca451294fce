//! A response, for an adapter to translate.

use permdock_core::Problem;
use serde::Serialize;

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// Names are in lower case, and values printable ASCII.
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Reply {
    pub(super) fn json(status: u16, value: &impl Serialize) -> Self {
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
        match serde_json::to_vec(value) {
            Ok(body) => Self { status, headers, body },
            Err(_) => Self { status: 500, headers, body: Vec::new() },
        }
    }
}
