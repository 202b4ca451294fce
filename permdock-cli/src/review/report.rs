//! Writes changes and findings as text, Markdown or JSON.

use std::collections::BTreeMap;

use serde_json::json;

use super::diff::{Changes, Kind};
use super::doctor::{Check, Finding};
use super::entry::Entry;
use super::words::{code, count, join};
use crate::args::Format;
use crate::failure::Failure;
use crate::terminal;

pub(super) fn changes(changes: &Changes, outside_code: usize, format: Format) -> String {
    let entries = changes.entries();
    let has = |kind| entries.iter().any(|entry| entry.kind == kind);
    let mut summary = match () {
        () if has(Kind::Widened) => "Access widens.",
        () if has(Kind::Uncompared) => "Access may widen.",
        () if has(Kind::Narrowed) => "Access only narrows.",
        () => "Access does not change.",
    }
    .to_owned();
    if outside_code > 0 {
        summary += &format!(
            " Not compared: the code outside the catalog that is used by {}, which `permdock doctor` lists.",
            count(outside_code, "rule")
        );
    }
    let heading = |kind| match kind {
        Kind::Widened => "Widened",
        Kind::Uncompared => "Cannot be compared, so counted as widened",
        Kind::Narrowed => "Narrowed",
        Kind::Neutral => "No effect on access",
    };
    match format {
        Format::Json => {
            let widens = changes.widen();
            format!(
                "{:#}\n",
                json!({ "widens": widens, "changes": entries, "rulesWithOutsideCode": outside_code })
            )
        }
        _ => prose(&summary, &entries, heading, format),
    }
}

pub(super) fn print_findings(findings: &[Finding], format: Format) -> Result<(), Failure> {
    let heading = |check| match check {
        Check::Observed => "Routes that are only observed",
        Check::SelfApproval => "Requesters who may approve their own call",
        Check::NothingShown => "Approvals that show the approver nothing",
        Check::Unheld => "Permissions that nobody holds",
        Check::Unrouted => "Permissions that no route uses",
        Check::OutsideCode => "Rules that can change without the catalog changing",
    };
    match format {
        Format::Json => terminal::print_json(&BTreeMap::from([("findings", findings)])),
        _ => {
            let summary = format!("{}.", count(findings.len(), "finding"));
            terminal::print(&prose(&summary, findings, heading, format))
        }
    }
}

fn prose<K: Copy + PartialEq>(
    summary: &str,
    entries: &[Entry<K>],
    heading: impl Fn(K) -> &'static str,
    format: Format,
) -> String {
    let sections = entries.chunk_by(|a, b| a.kind == b.kind).map(|section| {
        let title = format!("{} ({})", heading(section[0].kind), section.len());
        let (title, bullet) = match format {
            Format::Markdown => (format!("### {title}\n"), "- "),
            _ => (title, "  "),
        };
        let lines =
            section.iter().map(|one| format!("{bullet}{}: {}\n", code(&one.subject), one.message));
        format!("\n{title}\n{}", join(lines, ""))
    });
    format!("{summary}\n{}", join(sections, ""))
}
