//! Translates the shared flow's replies into actix-web's responses.

use std::fmt;

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, ResponseError};
use permdock_approvals::ConfigError;
use permdock_approvals::http::{Reply, misconfigured};

/// A reply in the form that an extractor can fail with.
#[derive(Debug)]
pub struct Answer(pub(crate) Box<Reply>);

impl Answer {
    pub(crate) fn misconfigured(error: ConfigError, request: &HttpRequest) -> Self {
        Self(Box::new(Reply::problem(*misconfigured(error), request.path())))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PermDock answered {}", self.status_code())
    }
}

impl ResponseError for Answer {
    fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.0.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    fn error_response(&self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status_code());
        for (name, value) in &self.0.headers {
            response.append_header((*name, value.as_str()));
        }
        response.body(self.0.body.clone())
    }
}
