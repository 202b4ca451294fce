//! Prints measured times, and at the end a table of each ratio beside its target.
//!
//! With no arguments every section runs. An argument selects the sections whose names start with it.
//! `--chart=FILE` also draws the `can` sections that ran.

mod build;
mod can;
mod chart;
mod check;
mod commands;
mod database;
mod filter;
mod generate;
mod http;
mod mcp;
mod model;
mod office;
mod payouts;
mod relations;
mod report;
mod routes;
mod sampling;
mod scale;
mod scratch;
mod stores;
mod timing;
mod token;
mod tools;

use database::Kind::{Postgres, Sqlite};
use tokio::runtime::{Builder, Runtime};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Section = (&'static str, fn() -> Result);

const SECTIONS: &[Section] = &[
    ("can-integer", can::integer::run),
    ("can-string", can::string::run),
    ("can-uuid", can::uuid::run),
    ("scale", scale::run),
    ("token", token::run),
    ("model", model::run),
    ("relations", relations::run),
    ("http-axum", http::axum::run),
    ("http-actix", http::actix::run),
    ("routes-flow", routes::flow),
    ("routes-bodies", routes::bodies),
    ("routes-inbox", routes::inbox),
    ("routes-authzen", routes::authzen),
    ("routes-gate", routes::gate),
    ("tools", tools::run),
    ("mcp", mcp::run),
    ("memory", stores::memory::run),
    ("sqlite-rate", || stores::rate::run(Sqlite)),
    ("sqlite-growth", || stores::growth::run(Sqlite)),
    ("sqlite-filter", || filter::run(Sqlite)),
    ("command-hook", commands::hook::run),
    ("command-server", commands::server::run),
    ("command-review", commands::review::run),
    ("command-evidence", commands::evidence::run),
    ("check-spread", check::spread),
    ("check-single", check::single),
    ("build", build::run),
    ("postgres-rate", || stores::rate::run(Postgres)),
    ("postgres-growth", || stores::growth::run(Postgres)),
    ("postgres-filter", || filter::run(Postgres)),
];

fn main() -> Result {
    if cfg!(debug_assertions) {
        return Err("a debug build measures nothing useful; add `--release`".into());
    }
    let (mut wanted, mut chart_file) = (Vec::new(), None);
    let names: Vec<&str> = SECTIONS.iter().map(|(name, _)| *name).collect();
    for argument in std::env::args().skip(1) {
        match argument.strip_prefix("--chart=") {
            Some(file) => chart_file = Some(file.to_owned()),
            None if names.iter().any(|name| name.starts_with(&argument)) => wanted.push(argument),
            None => {
                return Err(
                    format!("no section `{argument}`; there are {}", names.join(", ")).into()
                );
            }
        }
    }
    // One section that cannot run, such as for want of Postgres, must not cost the others' table.
    let mut failed = Vec::new();
    for (name, run) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| name.starts_with(wanted)) {
            report::section(name);
            if let Err(error) = run() {
                println!("  failed: {error}");
                failed.push(*name);
            }
        }
    }
    report::targets();
    if let Some(file) = chart_file {
        std::fs::write(file, chart::svg()?)?;
    }
    match failed.is_empty() {
        true => Ok(()),
        false => Err(format!("these sections failed: {}", failed.join(", ")).into()),
    }
}

fn runtime() -> Result<Runtime> {
    Ok(Builder::new_current_thread().enable_all().build()?)
}
