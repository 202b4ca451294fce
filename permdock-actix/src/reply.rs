//! Translates the shared flow's replies into actix-web's responses.

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, ResponseError};
use permdock_approvals::ConfigError;
use permdock_approvals::http::{Reply, Responder};

permdock_approvals::http::define_refused!();

impl Refused {
    pub(crate) fn misconfigured(error: ConfigError, request: &HttpRequest) -> Self {
        Self(Responder::at(request.path()).refuse(error.into()))
    }
}

impl ResponseError for Refused {
    fn status_code(&self) -> StatusCode {
        status(&self.0.reply)
    }

    fn error_response(&self) -> HttpResponse {
        response(&self.0.reply)
    }
}

pub(crate) fn response(reply: &Reply) -> HttpResponse {
    let mut response = HttpResponse::build(status(reply));
    for (name, value) in &reply.headers {
        response.append_header((*name, value.as_str()));
    }
    response.body(reply.body.clone())
}

fn status(reply: &Reply) -> StatusCode {
    StatusCode::from_u16(reply.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}
