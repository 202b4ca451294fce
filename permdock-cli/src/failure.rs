//! Why a command stopped, and its exit code.

use std::io;
use std::path::PathBuf;

use permdock_approvals::evidence::{ExportError, InvalidKey, VerifyError};
use permdock_approvals::store::StoreError;
use permdock_core::catalog::InvalidCatalog;

use crate::server::{BadSetting, CallError};

const BROKEN: u8 = 1;
const REFUSED: u8 = 1;
pub(crate) const CANNOT_RUN: u8 = 2;
const BLOCKED: u8 = 20;
/// `EX_TEMPFAIL`.
const PENDING: u8 = 75;
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;
const INTERRUPTED: u8 = 130;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(
        "the database URL must be sqlite://FILE or postgres://USER@HOST/NAME, with any @, /, ? or # in a password percent-encoded"
    )]
    Url,
    #[error("cannot open the database: {0}")]
    Database(#[from] StoreError),
    #[error("cannot reach the database: it did not accept a connection in time")]
    Unreachable,
    #[error("the database has no evidence of tenant {0:?}")]
    UnknownTenant(String),
    #[error("cannot open {}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("{}: {source}", path.display())]
    Key { path: PathBuf, source: InvalidKey },
    #[error("name an export, or pipe one in")]
    NoInput,
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error("cannot start: {0}")]
    Runtime(io::Error),
    #[error(transparent)]
    Export(#[from] ExportError),
    #[error(transparent)]
    Verify(#[from] VerifyError),
    #[error("in the earlier export, {0}")]
    Earlier(VerifyError),
    #[error("interrupted, so no export was written")]
    Interrupted,
    #[error("the export has no seal, so a whole chain may be missing")]
    Unsealed,
    #[error("{}: {source}", path.display())]
    Catalog { path: PathBuf, source: InvalidCatalog },
    #[error("the change widens access, or may")]
    Widened,
    #[error("{}: {cause}", path.display())]
    Settings { path: PathBuf, cause: String },
    #[error(transparent)]
    Server(#[from] BadSetting),
    #[error(transparent)]
    Call(#[from] CallError),
    #[error("{0} is not UTF-8, so approvers could not be shown exactly what would run")]
    NotUnicode(String),
    #[error("cannot tell the current directory: {0}")]
    Directory(io::Error),
    #[error("cannot run {program:?}: {source}")]
    Program { program: String, source: io::Error },
    #[error("cannot read the PreToolUse event: {0}")]
    Event(String),
    #[error("{0}")]
    Blocked(String),
    #[error("{0}")]
    Pending(String),
}

impl Failure {
    pub(crate) fn code(&self) -> u8 {
        match self {
            Self::Verify(
                VerifyError::Record { .. }
                | VerifyError::File { .. }
                | VerifyError::CutShort { .. },
            )
            | Self::Unsealed
            | Self::Widened => BROKEN,
            Self::Call(CallError::Refused(problem)) if problem.status != 401 => REFUSED,
            Self::Blocked(_) => BLOCKED,
            Self::Pending(_) => PENDING,
            Self::Interrupted => INTERRUPTED,
            Self::Program { source, .. } if source.kind() == io::ErrorKind::NotFound => NOT_FOUND,
            Self::Program { .. } => NOT_EXECUTABLE,
            _ => CANNOT_RUN,
        }
    }

    /// The word before its message. A blocked or pending call is an outcome, so it is not called an
    /// error.
    pub(crate) fn label(&self) -> &'static str {
        match self {
            Self::Blocked(_) | Self::Pending(_) => "permdock",
            _ => "error",
        }
    }
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::PoolTimedOut => Self::Unreachable,
            error => Self::Database(error.into()),
        }
    }
}
