//! RFC 9457 Problem Details.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;

const TYPE_BASE: &str = "https://permdock.com/problems/";

/// An error as `application/problem+json` describes it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// A URI that clients switch on, or `about:blank`.
    #[serde(rename = "type")]
    pub kind: Cow<'static, str>,
    /// A fixed summary of the type.
    pub title: &'static str,
    /// The HTTP status.
    pub status: u16,
    /// One sentence that says what to do next.
    pub detail: String,
    /// The request's path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<String>,
    /// The members that the type adds.
    #[serde(flatten)]
    pub members: BTreeMap<&'static str, Value>,
    /// The response headers that go with it, by lower-case name.
    #[serde(skip)]
    pub headers: Vec<(&'static str, String)>,
}

impl Problem {
    /// A problem of type `about:blank`; `title` is the status phrase.
    pub fn new(status: u16, title: &'static str, detail: impl Into<String>) -> Self {
        Self {
            kind: "about:blank".into(),
            title,
            status,
            detail: detail.into(),
            instance: None,
            members: BTreeMap::new(),
            headers: Vec::new(),
        }
    }

    /// Gives it the PermDock type of this name, such as `denied`.
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        self.kind = format!("{TYPE_BASE}{name}").into();
        self
    }

    /// Adds a member.
    #[must_use]
    pub fn member(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.members.insert(name, value.into());
        self
    }

    /// Adds a response header.
    #[must_use]
    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}
