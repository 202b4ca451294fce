//! Why a call to the server gave no answer to act on.

use std::io::ErrorKind;

use permdock_approvals::http::ReceivedProblem;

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
    /// The server could not be reached, or said that it is down. No other error counts as an
    /// outage, which can let a command run.
    #[error("the server is unavailable ({0})")]
    Unavailable(String),
    #[error("{}", explain(.0))]
    Refused(Box<ReceivedProblem>),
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

/// A problem as one line for the terminal.
pub(super) fn explain(problem: &ReceivedProblem) -> String {
    let hint =
        if problem.status == 401 { "the server does not accept PERMDOCK_TOKEN: " } else { "" };
    format!("{hint}{}", inert(&format!("{:.2000}", problem.detail)))
}
