//! `permdock approvals`.

mod shown;
mod tables;

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use permdock_approvals::{RequestId, Status};

use crate::args::{Action, Approvals, List, VerdictArgs};
use crate::failure::Failure;
use crate::server::{CallError, Client, Fetched, ending};
use crate::{escape, terminal};

pub(crate) fn run(args: &Approvals) -> Result<(), Failure> {
    let client = Client::new(&args.server)?;
    let fetched = match &args.action {
        Action::List(options) => return list(&client, options, args.json),
        Action::Wait { id, patience } => {
            return wait(&client, *id, Duration::from_secs(patience.timeout), args.json);
        }
        Action::Show { id } => client.request(*id),
        Action::Approve(VerdictArgs { id, note }) => {
            confirm(&client, *id)?;
            client.approve(*id, note.as_deref())
        }
        Action::Reject(VerdictArgs { id, note }) => client.reject(*id, note.as_deref()),
        Action::Cancel { id } => client.cancel(*id),
    };
    show(&fetched?, args.json)
}

/// At a terminal, shows what a list leaves out of the request and asks for confirmation, since the
/// approver may have seen it only in a list.
fn confirm(client: &Client, id: RequestId) -> Result<(), Failure> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Ok(());
    }
    let Fetched { request, .. } = client.request(id)?;
    let is_listed_whole = shown::fits_a_list(&request) && request.cut.is_empty();
    if is_listed_whole || request.status != Status::Pending {
        return Ok(());
    }
    write!(io::stderr(), "{}Sign it? [y/N] ", tables::one(&request)).map_err(Failure::Output)?;
    let mut line = String::new();
    match io::stdin().read_line(&mut line) {
        Ok(_) if matches!(line.trim().to_lowercase().as_str(), "y" | "yes") => Ok(()),
        _ => Err(Failure::Blocked(format!("request {id} was not signed"))),
    }
}

fn show(fetched: &Fetched, json: bool) -> Result<(), Failure> {
    if json {
        show_json(fetched.json.get())
    } else {
        terminal::show(&tables::one(&fetched.request))
    }
}

fn show_json(json: &str) -> Result<(), Failure> {
    terminal::show(&format!("{}\n", escape::inert_json(json)))
}

fn list(client: &Client, options: &List, json: bool) -> Result<(), Failure> {
    let (mut items, mut next, mut seen) = (Vec::new(), options.cursor, HashSet::new());
    loop {
        let page = client.page(options, next)?;
        items.extend(page.items);
        next = page.next;
        let Some(cursor) = next.filter(|_| options.all) else { break };
        if !seen.insert(cursor) {
            return Err(CallError::Foreign("its pages never end".to_owned()).into());
        }
    }
    if json {
        let items: Vec<_> = items.iter().map(|item| item.json.get()).collect();
        let next = next.map(|next| format!(r#","next":"{next}""#)).unwrap_or_default();
        return show_json(&format!(r#"{{"items":[{}]{next}}}"#, items.join(",")));
    }
    if items.is_empty() {
        terminal::tell(if options.mine {
            "You have no requests."
        } else {
            "Nothing waits for you."
        });
    } else {
        terminal::show(&tables::many(items.iter().map(|item| &item.request)))?;
    }
    if let Some(next) = next {
        terminal::tell(&format!("There are more: add --cursor {next}, or --all."));
    }
    Ok(())
}

fn wait(client: &Client, id: RequestId, timeout: Duration, json: bool) -> Result<(), Failure> {
    let until = Instant::now() + timeout;
    // Read once first, so that a wrong address fails now rather than when the time is up.
    let mut fetched = client.request(id)?;
    if fetched.request.status == Status::Pending {
        let _countdown = terminal::countdown(until);
        fetched = client.wait(id, until)?;
    }
    show(&fetched, json)?;
    match fetched.request.status {
        Status::Approved => Ok(()),
        Status::Pending => Err(Failure::Pending(format!("request {id} is still pending"))),
        _ => Err(Failure::Blocked(ending(&fetched.request))),
    }
}
