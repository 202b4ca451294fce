//! What a request shows of its call, as lines. A value is printed whole or not at all.

use permdock_approvals::Request;
use permdock_approvals::legible::{Piece, pieces};
use serde_json::Value;

use crate::escape::inert;

const LISTED_BYTES: usize = 800;
const LISTED_LINES: usize = 16;

/// The shown fields, whole.
pub(super) fn fields(request: &Request) -> Vec<String> {
    let lines = request.summary.iter().flat_map(|(name, value)| field(name, value));
    let cut =
        request.cut.iter().map(|name| format!("({} was cut when it was stored)", inert(name)));
    lines.chain(cut).collect()
}

/// The requests that it resembles, and what became of each.
pub(super) fn similar(request: &Request) -> Vec<String> {
    let others = request.similar.iter();
    others.map(|other| inert(&format!("{} {}", other.id, other.outcome()))).collect()
}

pub(super) fn destination(request: &Request) -> Option<String> {
    let tool = request.tool.as_ref().map(|tool| format!("the tool {tool}"));
    request.address.as_ref().or(tool.as_ref()).map(|text| inert(text))
}

pub(super) fn unshown(request: &Request) -> Option<String> {
    (!request.unshown.is_empty()).then(|| inert(&request.unshown.join(", ")))
}

/// Whether a list has room for all that the request shows.
pub(super) fn fits_a_list(request: &Request) -> bool {
    let fields = fields(request);
    let texts = fields.iter().map(String::as_str).chain(request.address.as_deref());
    !request.preview
        && fields.len() <= LISTED_LINES
        && texts.map(str::len).sum::<usize>() <= LISTED_BYTES
}

/// The lines that stand for a request's call in one cell of a list.
pub(super) fn listed(request: &Request) -> Vec<String> {
    let mut lines = Vec::new();
    if fits_a_list(request) {
        lines.extend(fields(request));
        lines.extend(destination(request).map(|to| format!("(sent to {to})")));
    } else {
        lines.push("(too long for a list: read it with `permdock approvals show`)".to_owned());
    }
    lines.extend(unshown(request).map(|names| format!("(not shown: {names})")));
    lines.extend(similar(request).iter().map(|other| format!("(similar: {other})")));
    lines
}

fn field(name: &str, value: &Value) -> Vec<String> {
    let json = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut text = String::new();
    for piece in pieces(&json) {
        match piece {
            // Tabs are spelled out, because a table cannot measure their width.
            Piece::Text(part) => text += &part.replace('\t', "\\t"),
            Piece::Gap { blanks, count } => {
                text += &format!("[{count}]");
                text.extend(blanks.ends_with('\n').then_some('\n'));
            }
        }
    }
    if !text.contains('\n') {
        return vec![format!("{}: {text}", inert(name))];
    }
    // The bar keeps a line of this value from passing for another field.
    let lines = text.split('\n').map(|line| format!("| {line}"));
    [format!("{}:", inert(name))].into_iter().chain(lines).collect()
}
