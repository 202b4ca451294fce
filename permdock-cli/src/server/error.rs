//! Why a call to the server gave no answer to act on.

use std::fmt;
use std::io::ErrorKind;

use permdock_approvals::RequestId;
use permdock_core::{ApprovalFailure, Token};
use serde::Deserialize;
use serde_json::Value;

use crate::escape::inert;

/// Found before anything is sent. None of these quotes the URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadSetting {
    #[error("name the server with --server URL or PERMDOCK_SERVER")]
    NoServer,
    #[error(
        "the server's URL must be like https://HOST[:PORT][/PATH], with no password, query or fragment"
    )]
    Url,
    #[error(
        "the token would cross the network unencrypted; use an https:// URL, or pass --allow-http"
    )]
    PlainHttp,
    #[error("set PERMDOCK_TOKEN to your bearer token for the server")]
    NoToken,
    #[error("PERMDOCK_TOKEN must be the token alone: printable ASCII, with no spaces")]
    Token,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum CallError {
    /// Only this one is an outage.
    #[error("the server is unavailable ({0})")]
    Unavailable(String),
    #[error("{0}")]
    Refused(Box<Problem>),
    #[error("the server's answer is not PermDock's ({0}); check the server's URL")]
    Foreign(String),
    #[error("cannot talk to the server: {0}")]
    Connection(ureq::Error),
}

impl From<ureq::Error> for CallError {
    fn from(error: ureq::Error) -> Self {
        match error {
            // A bad certificate, or a server that stopped reading to refuse. Neither is an outage.
            ureq::Error::Io(ref cause)
                if matches!(cause.kind(), ErrorKind::InvalidData | ErrorKind::BrokenPipe) =>
            {
                Self::Connection(error)
            }
            ureq::Error::Io(cause) => Self::Unavailable(cause.to_string()),
            ureq::Error::Timeout(_) => Self::Unavailable("it did not answer in time".to_owned()),
            ureq::Error::HostNotFound | ureq::Error::ConnectionFailed => {
                Self::Unavailable(error.to_string())
            }
            error => Self::Connection(error),
        }
    }
}

/// The members of a problem that the commands act on.
#[derive(Debug, Deserialize)]
pub(crate) struct Problem {
    pub(crate) status: u16,
    detail: String,
    pub(super) token: Option<Token>,
    pub(super) approval: Option<Approval>,
    #[serde(default)]
    denials: Vec<Value>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Approval {
    pub(super) id: RequestId,
    pub(super) status: Option<permdock_approvals::Status>,
    pub(super) at: Option<String>,
}

impl Problem {
    pub(super) fn is_denied_with(&self, failure: ApprovalFailure) -> bool {
        self.denials.iter().any(|denial| denial["detail"] == failure.as_str())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.status == 401 {
            f.write_str("the server does not accept PERMDOCK_TOKEN: ")?;
        }
        f.write_str(&inert(&format!("{:.2000}", self.detail)))
    }
}
