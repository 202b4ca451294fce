//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

/// Reviews PermDock policies, exports and verifies approval evidence, and prints migrations.
#[derive(Parser)]
#[command(name = "permdock", version)]
pub(crate) enum Command {
    /// Say who gained or lost access between two catalogs
    #[command(
        after_help = "Exits with 0, with 1 if access widens under --fail-on-widening, and with 2 if it could not compare."
    )]
    Diff(Diff),
    /// List what in a catalog deserves a second look
    Doctor(Doctor),
    /// Export or verify the record of who asked and who answered
    #[command(subcommand)]
    Evidence(Evidence),
    /// Print the SQL that creates PermDock's tables
    Migrations {
        /// The database that will run it
        dialect: Dialect,
    },
}

#[derive(Subcommand)]
pub(crate) enum Evidence {
    /// Write a database's evidence as JSON Lines, without changing the database
    Export(Export),
    /// Check an export, and name its first bad record
    #[command(
        after_help = "Exits with 0 if the evidence holds, 1 if it is broken, and 2 if it could not be checked."
    )]
    Verify(Verify),
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Text,
    Markdown,
    Json,
}

#[derive(Args)]
pub(crate) struct Diff {
    /// The catalog before the change
    pub(crate) old: PathBuf,
    /// The catalog after it
    pub(crate) new: PathBuf,
    /// How to write the changes
    #[arg(long, default_value = "text")]
    pub(crate) format: Format,
    /// Exit with 1 if a change widens access, or cannot be compared
    #[arg(long)]
    pub(crate) fail_on_widening: bool,
}

#[derive(Args)]
pub(crate) struct Doctor {
    /// The catalog to examine
    pub(crate) catalog: PathBuf,
    /// How to write the findings
    #[arg(long, default_value = "text")]
    pub(crate) format: Format,
}

#[derive(Args)]
pub(crate) struct Export {
    /// sqlite://FILE or postgres://USER@HOST/NAME
    #[arg(long, value_name = "URL", env = "PERMDOCK_DATABASE_URL", hide_env_values = true)]
    pub(crate) database: String,
    /// Export only this tenant's chain; may be repeated
    #[arg(long)]
    pub(crate) tenant: Vec<String>,
    /// Seal the export with this Ed25519 private key (PEM)
    #[arg(long, value_name = "FILE")]
    pub(crate) signing_key: Option<PathBuf>,
    /// Write to this new file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Verify {
    /// The export, or - for standard input
    #[arg(default_value = "-")]
    pub(crate) file: PathBuf,
    /// Require every chain to be signed by one of these Ed25519 keys (PEM); may be repeated
    #[arg(long, value_name = "FILE")]
    pub(crate) public_key: Vec<PathBuf>,
    /// Accept a chain up to the record with this hash, which was written without a key; may be repeated
    #[arg(long, value_name = "HASH", requires = "public_key", allow_hyphen_values = true)]
    pub(crate) trust: Vec<String>,
    /// Also require a seal by one of the keys
    #[arg(long, requires = "public_key")]
    pub(crate) sealed: bool,
}
