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
    /// When the wait for people ends, which leaves time to spend their approval.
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

    /// Never `Ask`: the person at the keyboard is not the one who approves.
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
            // An agent runs its tests many times, and approvers see that each is a repeat.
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

/// Covers what has no timeout of its own, such as an input that never ends.
fn block_at(end: Instant) -> Result<(), Failure> {
    let watchdog = thread::Builder::new().spawn(move || {
        thread::sleep(end.saturating_duration_since(Instant::now()));
        terminal::tell("error: the hook ran out of time, so the call is blocked");
        process::exit(CANNOT_RUN.into())
    });
    watchdog.map(drop).map_err(Failure::Runtime)
}
