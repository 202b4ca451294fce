//! The `permdock` command.

mod approvals;
mod args;
mod database;
mod escape;
mod evidence;
mod failure;
mod hook;
mod review;
mod run;
mod server;
mod settings;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use permdock_approvals::{PostgresStore, SqliteStore};

use crate::args::{Command, Dialect, Evidence, Hook};
use crate::failure::{CANNOT_RUN, Failure};

fn main() -> ExitCode {
    // A panic would exit with 101, and Claude Code runs the call after any failure but exit code 2.
    std::panic::catch_unwind(start).unwrap_or(ExitCode::from(CANNOT_RUN))
}

fn start() -> ExitCode {
    let command = match Command::try_parse() {
        Ok(command) => command,
        Err(usage) if usage.use_stderr() => {
            terminal::tell(&usage.to_string());
            return ExitCode::from(CANNOT_RUN);
        }
        Err(help) => help.exit(),
    };
    match dispatch(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            terminal::tell(&format!("{}: {failure}", failure.label()));
            ExitCode::from(failure.code())
        }
    }
}

fn dispatch(command: Command) -> Result<(), Failure> {
    match command {
        Command::Run(args) => run::run(&args),
        Command::Hook(Hook::PreToolUse(args)) => hook::pre_tool_use(&args),
        Command::Approvals(args) => approvals::run(&args),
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
        Command::Completions { shell } => {
            // Into memory, because the generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "permdock", &mut script);
            terminal::show(&String::from_utf8_lossy(&script))
        }
    }
}
