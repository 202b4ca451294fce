//! The inbox: the approver routes as pages and forms.

mod card;
mod form;
mod page;
mod progress;
mod text;
mod view;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use permdock_core::{Problem, Subject};

use super::endpoint::Endpoint;
use super::exchange::Exchange;
use super::problems;
use crate::handle::{PermDock, RequestError};

pub(super) use self::form::is_form;
pub(super) use self::page::problem;

/// One person's visit.
pub(super) struct Inbox<'a, V: permdock_core::Policy> {
    pub(super) permdock: &'a PermDock<V>,
    pub(super) subject: &'a Subject<V>,
    /// The inbox's own path.
    pub(super) home: String,
}

impl<V: permdock_core::Policy> Inbox<'_, V> {
    fn refuse(&self, error: RequestError) -> Box<Problem> {
        problems::request_error(error, &self.permdock.shared.http.challenge)
    }
}

/// The path at which the app mounted the inbox, from that of a request to `endpoint`.
pub(super) fn home(exchange: &impl Exchange, endpoint: Endpoint) -> String {
    let depth = match endpoint {
        Endpoint::Inbox => 0,
        Endpoint::ApproveEach => 1,
        _ => 2,
    };
    let prefix = exchange.path().rsplitn(depth + 1, '/').last().unwrap_or_default();
    // A browser would read a leading `//` or `/\` as the start of another host.
    const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'\\');
    format!("/{}", utf8_percent_encode(prefix.trim_start_matches('/'), UNSAFE))
}
