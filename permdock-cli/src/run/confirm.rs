//! The y/N prompt, for a request that its own requester may sign.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use permdock_approvals::{Request, RequestId, Status};

use super::say;
use crate::server::{Client, Fetched};

pub(super) enum Confirmation {
    /// There was no prompt, or the answer was yes. Either way, the server decides whether the
    /// command runs.
    UpToTheServer,
    Declined,
    Unanswered,
}

pub(super) fn offer(client: &Client, id: RequestId, until: Instant) -> Confirmation {
    let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal();
    let is_open = |Fetched { request, .. }| is_open_to_requester(&request);
    if !is_attended || !client.request(id).is_ok_and(is_open) {
        return Confirmation::UpToTheServer;
    }
    _ = write!(io::stderr(), "permdock: you may confirm this yourself. Run it? [y/N] ");
    let Some(line) = line_by(until) else {
        _ = writeln!(io::stderr());
        return Confirmation::Unanswered;
    };
    if matches!(line.trim().to_lowercase().as_str(), "y" | "yes") {
        if let Err(error) = client.approve(id, None) {
            say(&format!("your confirmation does not count: {error}"));
        }
        return Confirmation::UpToTheServer;
    }
    if let Err(error) = client.cancel(id) {
        say(&format!("request {id} could not be withdrawn: {error}"));
    }
    Confirmation::Declined
}

/// Whether the requester may sign their own request at the prompt. Never for a request made through
/// an agent, which could type the answer itself.
fn is_open_to_requester(request: &Request) -> bool {
    request.status == Status::Pending
        && !request.approvers.distinct
        && request.subject.actor.is_none()
        && request.approvals.iter().all(|signature| signature.by != request.subject.principal.id)
}

/// Reads a line from standard input, or gives `None` at `until`. After `None` the program must not
/// be started: the reading thread is still waiting, and would take its first line of input.
fn line_by(until: Instant) -> Option<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        let mut line = String::new();
        _ = io::stdin().read_line(&mut line);
        _ = sender.send(line);
    });
    lines.recv_timeout(until.saturating_duration_since(Instant::now())).ok()
}
