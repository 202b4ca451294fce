//! Takes a call to the server, and answers before Claude Code stops listening.

use std::time::{Duration, Instant};
use std::{process, thread};

use permdock_agents::{Answer, ToolCall};

use crate::args::PreToolUse;
use crate::failure::{CANNOT_RUN, Failure};
use crate::server::{CallError, Client, GateCall, Refusal, Spent, Verdict};
use crate::terminal;

pub(super) struct Hold {
    client: Client,
    /// When to stop waiting for approvers. It is early enough to leave time to spend an approval.
    until: Instant,
}

impl Hold {
    pub(super) fn start(args: &PreToolUse) -> Result<Self, Failure> {
        let timeout = Duration::from_secs(args.hook_timeout);
        let margin = (timeout / 10).clamp(Duration::from_secs(1), Duration::from_secs(10));
        let deadline = Instant::now() + timeout - margin;
        block_at(deadline + margin / 4)?;
        Ok(Self {
            client: Client::new(&args.server)?.ending_by(deadline),
            until: deadline - margin,
        })
    }

    /// Asks the server, and answers `Allow` or `Deny` with a reason. `Ask` would prompt the person
    /// at the keyboard, who is not the approver.
    pub(super) fn decide(&self, call: &ToolCall, cwd: &str, why: &str) -> (Answer, String) {
        let reason = match self.verdict(&GateCall::new(call, cwd).asking(why)) {
            Ok(Verdict::Granted) => return (Answer::Allow, "the server grants it".to_owned()),
            Ok(Verdict::Held(ticket)) => format!(
                "this call needs another person's approval: {ticket}. Retry the very same call to resume it; a changed call is a new request. Its token is {}.",
                ticket.token
            ),
            Ok(Verdict::Refused(Refusal { reason, .. })) => reason,
            Err(error) => error.to_string(),
        };
        (Answer::Deny, reason)
    }

    fn verdict(&self, call: &GateCall) -> Result<Verdict, CallError> {
        let verdict = match self.client.ask(call)? {
            // Agents often rerun a command, such as their tests, so a call that has already run is
            // asked for again. Approvers see that it is a repeat.
            Verdict::Refused(Refusal { spent: Some(used @ Spent::Used(_)), .. }) => {
                self.client.ask_again(call, used)?
            }
            verdict => verdict,
        };
        match verdict {
            Verdict::Held(ticket) => self.client.hold(call, ticket, self.until),
            verdict => Ok(verdict),
        }
    }
}

/// Exits at `end` with the code that blocks the call. This covers the steps without a timeout of
/// their own, such as reading an input that never ends.
fn block_at(end: Instant) -> Result<(), Failure> {
    let watchdog = thread::Builder::new().spawn(move || {
        thread::sleep(end.saturating_duration_since(Instant::now()));
        terminal::tell("error: the hook ran out of time, so the call is blocked");
        process::exit(CANNOT_RUN.into())
    });
    watchdog.map(drop).map_err(Failure::Runtime)
}
