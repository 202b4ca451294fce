//! The service's one shape of error, for its own failures and for PermDock's refusals.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use permdock_axum::{ProblemType, Refusal, Refused, Reply, RequestHead};
use serde_json::json;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refused),
    #[error("{1}")]
    Client(StatusCode, String),
    #[error("The database is unavailable; try again later.")]
    Database(#[from] sqlx::Error),
}

impl Error {
    pub fn conflict(message: &str) -> Self {
        Self::Client(StatusCode::CONFLICT, message.to_owned())
    }

    pub fn invalid(cause: impl ToString) -> Self {
        Self::Client(StatusCode::BAD_REQUEST, cause.to_string())
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let message = self.to_string();
        let (status, code) = match self {
            // `render` has made its response already.
            Self::Refused(refused) => return refused.into_response(),
            Self::Client(status, _) => (status, "rejected"),
            Self::Database(cause) => {
                tracing::error!(?cause, "a query failed");
                (StatusCode::SERVICE_UNAVAILABLE, "unavailable")
            }
        };
        (status, Json(json!({ "error": { "code": code, "message": message } }))).into_response()
    }
}

/// Sends a browser to sign in, and gives any other client the service's own envelope.
pub fn render(refusal: &Refusal, request: &RequestHead) -> Option<Reply> {
    let (kind, problem) = (refusal.kind(), refusal.problem());
    let is_browser = request.header("accept").is_some_and(|it| it.contains("text/html"));
    if is_browser && kind == ProblemType::Unauthenticated {
        let next: String = form_urlencoded::byte_serialize(request.path().as_bytes()).collect();
        return Some(Reply::redirect(&format!("/login?next={next}")));
    }
    let error = json!({ "code": kind, "message": problem.detail, "details": problem.members });
    Some(Reply::json(problem.status, &json!({ "error": error })))
}
