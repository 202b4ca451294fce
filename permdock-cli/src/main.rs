//! The `permdock` command.

mod args;
mod database;
mod evidence;
mod failure;
mod review;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use permdock_approvals::{PostgresStore, SqliteStore};

use crate::args::{Command, Dialect, Evidence};
use crate::failure::{CANNOT_RUN, Failure};

fn main() -> ExitCode {
    let command = match Command::try_parse() {
        Ok(command) => command,
        Err(usage) if usage.use_stderr() => {
            terminal::tell(&usage.to_string());
            return ExitCode::from(CANNOT_RUN);
        }
        Err(help) => help.exit(),
    };
    match run(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            terminal::tell(&format!("error: {failure}"));
            ExitCode::from(failure.code())
        }
    }
}

fn run(command: Command) -> Result<(), Failure> {
    match command {
        Command::Diff(args) => review::diff(&args),
        Command::Doctor(args) => review::doctor(&args),
        Command::Evidence(Evidence::Export(args)) => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.map_err(Failure::Runtime)?.block_on(evidence::export(&args))
        }
        Command::Evidence(Evidence::Verify(args)) => evidence::verify(&args),
        Command::Migrations { dialect } => {
            let scripts = match dialect {
                Dialect::Sqlite => SqliteStore::migrations(),
                Dialect::Postgres => PostgresStore::migrations(),
            };
            terminal::print(&scripts.join("\n"))
        }
    }
}
