//! Renders a page, with the headers that lock it down.

use std::sync::LazyLock;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use permdock_core::Problem;
use sha2::{Digest, Sha256};

use super::card::Card;
use crate::http::reply::Reply;

const STYLE: &str = include_str!("../../../templates/inbox.css");

static CONTENT_POLICY: LazyLock<String> = LazyLock::new(|| {
    // A browser turns CRLF into LF before it hashes the style, and a Windows checkout may have
    // CRLF.
    let hash = BASE64_STANDARD.encode(Sha256::digest(STYLE.replace("\r\n", "\n")));
    format!(
        "default-src 'none'; style-src 'sha256-{hash}'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    )
});

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Tab {
    Waiting,
    Mine,
    #[default]
    Neither,
}

#[derive(Default, Template)]
#[template(path = "inbox.html")]
pub(super) struct Page {
    pub(super) home: String,
    pub(super) title: &'static str,
    pub(super) viewer: Option<String>,
    pub(super) tab: Tab,
    pub(super) outcomes: Vec<String>,
    pub(super) error: Option<String>,
    /// The steps of a plan are one group, and any other request is its own.
    pub(super) groups: Vec<Vec<Card>>,
    /// The note of a form that was refused.
    pub(super) typed: String,
    pub(super) is_later_page: bool,
    /// The next page's query.
    pub(super) next: Option<String>,
}

impl Page {
    pub(super) fn reply(&self, status: u16) -> Reply {
        let headers = [
            ("content-type", "text/html; charset=utf-8"),
            ("cache-control", "no-store"),
            ("content-security-policy", CONTENT_POLICY.as_str()),
            ("x-content-type-options", "nosniff"),
            ("x-frame-options", "DENY"),
            // Under `no-referrer`, the forms would be sent with `Origin: null`.
            ("referrer-policy", "same-origin"),
        ];
        let headers = headers.map(|(name, value)| (name, value.to_owned())).into();
        match self.render() {
            Ok(html) => Reply { status, headers, body: html.into_bytes() },
            Err(_) => Reply { status: 500, headers, body: Vec::new() },
        }
    }

    fn style(&self) -> &'static str {
        STYLE
    }

    fn prefix(&self) -> &str {
        self.home.trim_end_matches('/')
    }

    fn approvable<'a>(&self, group: &'a [Card]) -> Vec<&'a Card> {
        group.iter().filter(|card| card.may_approve()).collect()
    }

    fn has_partial_step(&self, group: &[Card]) -> bool {
        group.iter().any(|card| card.may_answer && !card.may_approve())
    }

    /// Whether the typed note has no form left to go back into.
    fn strands_note(&self) -> bool {
        !self.typed.is_empty() && !self.groups.iter().flatten().any(|card| card.may_answer)
    }
}

/// A problem as a page.
pub(in crate::http) fn problem(problem: Problem, home: String) -> Reply {
    problem_with_note(problem, home, String::new())
}

pub(super) fn problem_with_note(problem: Problem, home: String, typed: String) -> Reply {
    let (title, detail) = match problem.status {
        401 => ("Sign in first", "Sign in to the application, then open this page again."),
        404 => (
            "No such request",
            "It does not exist, or you are neither its requester nor one of its approvers.",
        ),
        _ => (problem.title, problem.detail.as_str()),
    };
    let page = Page { home, title, error: Some(detail.to_owned()), typed, ..Page::default() };
    let mut reply = page.reply(problem.status);
    reply.headers.extend(problem.headers);
    reply
}
