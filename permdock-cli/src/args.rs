//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use clap_complete::Shell;
use permdock_approvals::RequestId;

/// Holds commands and tool calls for approval, answers requests, reviews policies and verifies evidence.
#[derive(Parser)]
#[command(name = "permdock", version)]
pub(crate) enum Command {
    /// Run a command once the server allows it, or people approve it
    #[command(
        after_help = "Exits with the command's own code if it ran, 20 if it is blocked, 75 if it is still pending, 126 or 127 if it cannot start, and 2 on a bad setting. PERMDOCK_TOKEN holds the bearer token."
    )]
    Run(Run),
    /// Decide the tool calls of Claude Code
    #[command(subcommand)]
    Hook(Hook),
    /// Read and answer requests for approval
    Approvals(Approvals),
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
    /// Print a shell's completion script
    Completions {
        /// The shell that will load it
        shell: Shell,
    },
}

#[derive(Args)]
pub(crate) struct Server {
    /// Where the app mounts /gate and /approvals; PERMDOCK_TOKEN holds the bearer token
    #[arg(long = "server", value_name = "URL", env = "PERMDOCK_SERVER")]
    #[arg(global = true, hide_env_values = true)]
    pub(crate) url: Option<String>,
    /// Send the token unencrypted to a server on another machine
    #[arg(long, env = "PERMDOCK_ALLOW_HTTP", global = true, value_parser = BoolishValueParser::new())]
    pub(crate) allow_http: bool,
}

#[derive(Args)]
pub(crate) struct Patience {
    /// How long to wait for a verdict, from 1 to 900
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    #[arg(value_parser = value_parser!(u64).range(1..=900))]
    pub(crate) timeout: u64,
}

#[derive(Args)]
pub(crate) struct Run {
    #[command(flatten)]
    pub(crate) server: Server,
    /// What the command acts on, such as db:prod-main
    #[arg(long, value_name = "NAME")]
    pub(crate) resource: Option<String>,
    #[command(flatten)]
    pub(crate) patience: Patience,
    /// Ask again for a command that has already run or was rejected
    #[arg(long)]
    pub(crate) repeat: bool,
    /// Say what the server would answer, and run the command anyway
    #[arg(long, conflicts_with = "repeat")]
    pub(crate) observe: bool,
    /// A TOML file of settings per resource
    #[arg(long, value_name = "FILE", env = "PERMDOCK_CONFIG")]
    pub(crate) config: Option<PathBuf>,
    /// The program and its arguments, which no shell reads
    #[arg(last = true, required = true)]
    pub(crate) command: Vec<OsString>,
}

#[derive(Subcommand)]
pub(crate) enum Hook {
    /// Answer the PreToolUse event on standard input with allow, ask or deny
    #[command(after_help = "Any failure exits with 2, which blocks the call.")]
    PreToolUse(PreToolUse),
}

#[derive(Args)]
pub(crate) struct PreToolUse {
    /// The tool rules, in TOML
    #[arg(long, value_name = "FILE")]
    pub(crate) rules: PathBuf,
    /// Declare that this tool changes nothing, by its name in the rules; may be repeated
    #[arg(long, value_name = "TOOL")]
    pub(crate) read_only: Vec<String>,
    /// The project's root, whose path rules still hold after the agent changes directory
    #[arg(long, value_name = "DIR", env = "CLAUDE_PROJECT_DIR")]
    pub(crate) project: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) server: Server,
    /// The hook's timeout in Claude Code's settings; a held call is denied before it is up
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = value_parser!(u64).range(3..=86_400))]
    pub(crate) hook_timeout: u64,
}

#[derive(Args)]
pub(crate) struct Approvals {
    #[command(subcommand)]
    pub(crate) action: Action,
    #[command(flatten)]
    pub(crate) server: Server,
    /// Print the server's JSON instead of a table
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Subcommand)]
pub(crate) enum Action {
    /// List the requests that you may answer now
    List(List),
    /// Show one request
    Show {
        /// The request's id
        id: RequestId,
    },
    /// Sign a request
    Approve(VerdictArgs),
    /// Refuse a request, which ends it
    Reject(VerdictArgs),
    /// Withdraw your own request
    Cancel {
        /// The request's id
        id: RequestId,
    },
    /// Wait until a request is answered
    #[command(
        after_help = "Exits with 0 if it is approved, 20 if it ended otherwise, and 75 if it is still pending."
    )]
    Wait {
        /// The request's id
        id: RequestId,
        #[command(flatten)]
        patience: Patience,
    },
}

#[derive(Args)]
pub(crate) struct List {
    /// List your own requests instead, in any state
    #[arg(long)]
    pub(crate) mine: bool,
    /// Start with the newest
    #[arg(long)]
    pub(crate) newest: bool,
    /// The size of a page, from 1 to 200
    #[arg(long, value_name = "N", default_value_t = 50)]
    #[arg(value_parser = value_parser!(u32).range(1..=200))]
    pub(crate) limit: u32,
    /// Continue where an earlier page ended
    #[arg(long, value_name = "ID")]
    pub(crate) cursor: Option<RequestId>,
    /// Fetch every page
    #[arg(long)]
    pub(crate) all: bool,
}

#[derive(Args)]
pub(crate) struct VerdictArgs {
    /// The request's id
    pub(crate) id: RequestId,
    /// Why, for the requester and the record
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) note: Option<String>,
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
    /// Require everything that this earlier export holds
    #[arg(long, value_name = "OLD")]
    pub(crate) since: Option<PathBuf>,
    /// Accept the record with this hash, and that no key signed the chain up to it; may be repeated
    #[arg(long, value_name = "HASH", requires = "public_key", allow_hyphen_values = true)]
    pub(crate) trust: Vec<String>,
    /// Also require a seal by one of the keys
    #[arg(long, requires = "public_key")]
    pub(crate) sealed: bool,
}
