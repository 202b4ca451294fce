//! `permdock run`.

mod bindings;
mod child;
mod confirm;
mod marker;

use std::env;
use std::time::{Duration, Instant};

use permdock_agents::{Because, ToolCall, ToolRules, Workspace};

use self::bindings::{Mode, OnUnavailable, Terms};
use self::child::Child;
use self::confirm::Confirmation;
use self::marker::Marker;
use crate::args::Run;
use crate::failure::Failure;
use crate::server::{CallError, Client, GateCall, Refusal, Ticket, Verdict};
use crate::terminal;

pub(crate) fn run(args: &Run) -> Result<(), Failure> {
    let resource = args.resource.as_deref();
    let terms = Terms::read(args.config.as_deref(), resource)?;
    let client = Client::new(&args.server)?;
    let child = Child::find(&args.command)?;
    let directory = env::current_dir().map_err(Failure::Directory)?;
    let directory =
        directory.to_str().ok_or_else(|| Failure::NotUnicode("the current directory".into()))?;
    let command = ToolCall::command(child.argv());
    let call = GateCall::new(&command, directory).on(resource);
    if args.observe || terms.mode == Mode::Observe {
        observe(&client, &call)?;
    } else {
        refuse_if_too_large(&command, directory)?;
        let marker = Marker::new(child.argv(), resource, client.base(), directory);
        Enforcement { args, client, call, marker, on_unavailable: terms.on_unavailable }.clear()?;
    }
    Err(child.replace_this_process())
}

fn say(message: &str) {
    terminal::tell(&format!("permdock: {message}"));
}

fn blocked(reason: impl std::fmt::Display) -> Failure {
    Failure::Blocked(format!("not run: {reason}"))
}

/// Refuses an oversized command before it is sent. No server would grant it, and one that hung up
/// on it would look like an outage, which can let a command run.
fn refuse_if_too_large(command: &ToolCall, directory: &str) -> Result<(), Failure> {
    let workspace = Workspace::remote(directory).map_err(blocked)?;
    match ToolRules::default().decide(command, &workspace).reason {
        reason @ Because::TooLarge => Err(blocked(reason)),
        _ => Ok(()),
    }
}

fn observe(client: &Client, call: &GateCall) -> Result<(), Failure> {
    match client.observe(call) {
        Ok(answer) => say(&format!("observing only; the server would {answer}")),
        Err(outage @ CallError::Unavailable(_)) => say(&format!("observing only; {outage}")),
        Err(error) => return Err(blocked(error)),
    }
    Ok(())
}

struct Enforcement<'a> {
    args: &'a Run,
    client: Client,
    call: GateCall,
    marker: Marker,
    on_unavailable: OnUnavailable,
}

impl Enforcement<'_> {
    /// Succeeds only if the command may start.
    fn clear(&self) -> Result<(), Failure> {
        let mut verdict = match self.client.ask(&self.call) {
            Ok(verdict) => verdict,
            // The one place where an outage can let a command through.
            Err(outage @ CallError::Unavailable(_)) => return self.despite(&outage),
            Err(error) => return Err(blocked(error)),
        };
        if !matches!(verdict, Verdict::Granted) {
            self.remember();
        }
        if let Verdict::Refused(Refusal { spent: Some(spent), .. }) = verdict
            && self.args.repeat
        {
            verdict = self.client.ask_again(&self.call, spent).map_err(blocked)?;
        }
        if let Verdict::Held(ticket) = verdict {
            verdict = self.hold(ticket).map_err(blocked)?;
        }
        match verdict {
            Verdict::Granted => {
                self.marker.remove();
                Ok(())
            }
            Verdict::Held(ticket) => Err(Failure::Pending(format!(
                "not run yet: {ticket}; run the same command again to resume"
            ))),
            Verdict::Refused(Refusal { reason, spent: None }) => Err(blocked(reason)),
            Verdict::Refused(Refusal { reason, .. }) => {
                Err(blocked(format!("{reason}\nTo ask again on purpose, add --repeat.")))
            }
        }
    }

    fn hold(&self, ticket: Ticket) -> Result<Verdict, CallError> {
        let until = Instant::now() + Duration::from_secs(self.args.patience.timeout);
        if ticket.is_approved {
            return self.client.hold(&self.call, ticket, until);
        }
        let id = ticket.id;
        say(&format!("{ticket}; an approver can run `permdock approvals approve {id}`"));
        match confirm::offer(&self.client, id, until) {
            Confirmation::Declined => {
                let reason = "you did not confirm it".to_owned();
                Ok(Verdict::Refused(Refusal { reason, spent: None }))
            }
            Confirmation::Unanswered => Ok(Verdict::Held(ticket)),
            Confirmation::UpToTheServer => {
                let _countdown = terminal::countdown(until);
                self.client.hold(&self.call, ticket, until)
            }
        }
    }

    fn remember(&self) {
        if let (Err(error), OnUnavailable::AllowWarn) = (self.marker.write(), self.on_unavailable) {
            say(&format!("cannot note this answer in the state folder: {error}"));
        }
    }

    fn despite(&self, outage: &CallError) -> Result<(), Failure> {
        if self.on_unavailable == OnUnavailable::Block {
            return Err(blocked(outage));
        }
        match self.marker.find() {
            Ok(None) => {
                say(&format!("running WITHOUT approval: {outage}"));
                Ok(())
            }
            Ok(Some(folder)) => Err(blocked(format!(
                "{outage}, and allow_warn does not cover a command that was last seen pending or refused (noted in {})",
                folder.display()
            ))),
            Err(error) => Err(blocked(format!(
                "{outage}, and allow_warn needs a state folder that it can write: {error}"
            ))),
        }
    }
}
