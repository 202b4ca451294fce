//! `permdock diff` and `permdock doctor`.

mod condition;
mod diff;
mod doctor;
mod entry;
mod report;
mod words;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use permdock_core::catalog::Catalog;
use permdock_core::catalog::model::{Permission, Resource, Rule, Who};

use crate::args::{Diff, Doctor};
use crate::failure::Failure;
use crate::terminal;

pub(crate) fn diff(args: &Diff) -> Result<(), Failure> {
    let (old, new) = (read(&args.old)?, read(&args.new)?);
    let changes = diff::changes(&old, &new);
    terminal::print(&report::changes(
        &changes,
        doctor::rules_with_outside_code(&new),
        args.format,
    ))?;
    if args.fail_on_widening && changes.widen() { Err(Failure::Widened) } else { Ok(()) }
}

pub(crate) fn doctor(args: &Doctor) -> Result<(), Failure> {
    // In two steps, so that the catalog is freed before the report is built.
    let findings = doctor::findings(&read(&args.catalog)?);
    report::print_findings(&findings, args.format)
}

fn read(path: &Path) -> Result<Catalog, Failure> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(Catalog::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|source| Failure::File { path: path.to_owned(), source })?;
    Catalog::from_json(&bytes).map_err(|source| Failure::Catalog { path: path.to_owned(), source })
}

fn permissions(catalog: &Catalog) -> impl Iterator<Item = (&String, &Permission, &Resource)> {
    catalog.resources.values().flat_map(|resource| {
        resource.permissions.iter().map(move |(key, permission)| (key, &**permission, resource))
    })
}

/// Each rule once, with its permission's key or its wildcard: `payout.*` or `*`.
fn rules(catalog: &Catalog) -> impl Iterator<Item = (String, &Rule)> {
    let everything = std::iter::once(("*".to_owned(), &catalog.rules));
    let resources = catalog.resources.iter().map(|(name, one)| (format!("{name}.*"), &one.rules));
    let own = permissions(catalog).map(|(key, permission, _)| (key.clone(), &permission.rules));
    let tables = everything.chain(resources).chain(own);
    tables.flat_map(|(target, rules)| rules.iter().map(move |rule| (target.clone(), rule)))
}

/// Everyone who may sign a rule's approval, at once or after an escalation.
fn approvers(rule: &Rule) -> impl Iterator<Item = &Who> {
    rule.approval.iter().flat_map(|approval| &approval.stages).flat_map(|stage| {
        stage.by.iter().chain(stage.escalations.iter().flat_map(|escalation| &escalation.to))
    })
}
