//! Prints measured times and ratios beside their targets.
//!
//! With no arguments every section runs. An argument selects the sections whose names start with it.

mod build;
mod can;
mod check;
mod database;
mod filter;
mod generate;
mod hook;
mod http;
mod model;
mod payouts;
mod relations;
mod report;
mod scale;
mod scratch;
mod stores;
mod timing;
mod token;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Section = (&'static str, fn() -> Result);

const SECTIONS: &[Section] = &[
    ("can-integer", can::integer::run),
    ("can-string", can::string::run),
    ("can-uuid", can::uuid::run),
    ("scale", scale::run),
    ("token", token::run),
    ("http-axum", http::axum::run),
    ("http-actix", http::actix::run),
    ("model", model::run),
    ("relations", relations::run),
    ("sqlite-rate", || stores::rate(database::Kind::Sqlite)),
    ("sqlite-growth", || stores::growth(database::Kind::Sqlite)),
    ("filter-sqlite", || filter::run(database::Kind::Sqlite)),
    ("check-spread", check::spread),
    ("check-single", check::single),
    ("build", build::run),
    ("hook", hook::run),
    ("postgres-rate", || stores::rate(database::Kind::Postgres)),
    ("postgres-growth", || stores::growth(database::Kind::Postgres)),
    ("filter-postgres", || filter::run(database::Kind::Postgres)),
];

fn main() -> Result {
    if cfg!(debug_assertions) {
        return Err("a debug build measures nothing useful; add `--release`".into());
    }
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let names: Vec<&str> = SECTIONS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = wanted.iter().find(|w| !names.iter().any(|name| name.starts_with(*w))) {
        return Err(format!("no section `{unknown}`; there are {}", names.join(", ")).into());
    }
    for (name, run) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| name.starts_with(wanted)) {
            println!("\n{name}");
            run()?;
        }
    }
    Ok(())
}
