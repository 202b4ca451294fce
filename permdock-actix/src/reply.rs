//! Translates the shared flow's replies into actix-web's responses.

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, ResponseError};
use permdock_approvals::ConfigError;
use permdock_approvals::http::{Reply, misconfigured};

permdock_approvals::http::define_refused!();

impl Refused {
    pub(crate) fn misconfigured(error: ConfigError, request: &HttpRequest) -> Self {
        Self(Box::new(Reply::problem(*misconfigured(error), request.path())))
    }
}

impl ResponseError for Refused {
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
