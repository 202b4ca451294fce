//! Requests as people read them.

use comfy_table::{Table, presets};
use permdock_approvals::{Request, Signature, Timestamp};

use super::shown;
use crate::escape::inert;

pub(super) fn many<'a>(requests: impl Iterator<Item = &'a Request>) -> String {
    let mut table = Table::new();
    table.set_header(["ID", "STATUS", "REQUESTER", "PERMISSION", "EXPIRES", "SUMMARY"]);
    for request in requests {
        let repeat = if request.repeats.is_some() { "\n(a repeat)" } else { "" };
        table.add_row([
            request.id.to_string(),
            format!("{}{repeat}", status(request)),
            requester(request),
            inert(&request.permission)
                + &row(request).map_or(String::new(), |row| format!("\n{row}")),
            time(request.expires_at),
            shown::listed(request).join("\n"),
        ]);
    }
    render(table)
}

pub(super) fn one(request: &Request) -> String {
    let signatures: Vec<_> = request.approvals.iter().map(signature).collect();
    let fields = [
        ("Request", Some(request.id.to_string())),
        ("Status", Some(status(request).to_owned())),
        ("Repeats", request.repeats.map(|id| id.to_string())),
        ("Requester", Some(requester(request))),
        ("Permission", Some(inert(&request.permission))),
        ("Resource", row(request)),
        ("Sent to", shown::destination(request)),
        ("Summary", Some(shown::fields(request).join("\n"))),
        ("Not shown", shown::unshown(request)),
        ("Similar", Some(shown::similar(request).join("\n"))),
        ("Needs", Some(inert(&request.approvers.to_string()))),
        ("Signed", Some(signatures.join("\n"))),
        ("Asked", Some(time(request.created_at))),
        ("Expires", Some(time(request.expires_at))),
        ("Resolved", request.resolved_at.map(time)),
        ("Resolved by", request.resolver().as_deref().map(inert)),
        ("Note", request.note.as_deref().map(inert)),
        ("Used", request.consumed_at.map(time)),
    ];
    // Not a table, which would pad every line of a long value to the width of its longest.
    let mut text = String::new();
    for (mut label, value) in fields {
        for line in value.iter().flat_map(|value| value.lines()) {
            text += &format!("{:13}{line}\n", std::mem::take(&mut label));
        }
    }
    text
}

fn render(mut table: Table) -> String {
    table.load_style(presets::NOTHING);
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt() + "\n"
}

fn status(request: &Request) -> &'static str {
    if request.consumed_at.is_some() { "used" } else { request.status.as_str() }
}

fn requester(request: &Request) -> String {
    let actor = request.subject.actor.as_ref().map(|actor| format!(" through {}", actor.id));
    inert(&format!("{}{}", request.subject.principal.label(), actor.unwrap_or_default()))
}

fn row(request: &Request) -> Option<String> {
    Some(inert(&format!("{} {}", request.resource.kind, request.resource.id.as_ref()?)))
}

fn signature(signature: &Signature) -> String {
    let note = signature.note.as_ref().map(|note| format!(": {note}"));
    inert(&format!("{} at {}{}", signature.signer(), time(signature.at), note.unwrap_or_default()))
}

fn time(moment: Timestamp) -> String {
    format!("{moment:.0}")
}
