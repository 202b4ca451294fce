//! Ends a long poll whose client has hung up.
//!
//! By default actix-web takes a closed connection for a half-closed one, and goes on with its
//! handler until a write fails. So a long poll sends its headers early, and then a space now and
//! then, which JSON allows before a value.

use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use actix_web::body::{BodySize, MessageBody};
use actix_web::http::header::{CONTENT_ENCODING, HeaderValue};
use actix_web::rt::time::{Interval, interval};
use actix_web::web::Bytes;
use actix_web::{HttpMessage, HttpRequest, HttpResponse};
use permdock_approvals::http::Reply;

use crate::reply::response;
use crate::state::LocalBoxFuture;

const HEARTBEAT: Duration = Duration::from_secs(2);

/// Left on a request that has become a long poll, with an answer that would be true.
pub(crate) struct Held(pub(crate) Reply);

/// The response with the reply of `serving`, which begins early if the request is [`Held`].
pub(crate) async fn respond(
    request: &HttpRequest,
    mut serving: LocalBoxFuture<'static, Reply>,
) -> HttpResponse {
    let first = poll_fn(|context| match serving.as_mut().poll(context) {
        Poll::Ready(reply) => Poll::Ready(Ok(reply)),
        Poll::Pending => {
            request.extensions_mut().remove().map_or(Poll::Pending, |it| Poll::Ready(Err(it)))
        }
    });
    let mut so_far = match first.await {
        Ok(reply) => return response(&reply),
        Err(Held(so_far)) => so_far,
    };
    let body = Heartbeats {
        serving: Some(serving),
        so_far: std::mem::take(&mut so_far.body),
        beats: interval(HEARTBEAT),
    };
    let mut response = response(&so_far);
    // Compression would hold the spaces back.
    response.headers_mut().insert(CONTENT_ENCODING, HeaderValue::from_static("identity"));
    response.set_body(body).map_into_boxed_body()
}

struct Heartbeats {
    serving: Option<LocalBoxFuture<'static, Reply>>,
    so_far: Vec<u8>,
    beats: Interval,
}

impl MessageBody for Heartbeats {
    type Error = Infallible;

    fn size(&self) -> BodySize {
        BodySize::Stream
    }

    fn poll_next(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Bytes, Infallible>>> {
        let Some(serving) = &mut self.serving else { return Poll::Ready(None) };
        let Poll::Ready(reply) = serving.as_mut().poll(context) else {
            return self.beats.poll_tick(context).map(|_| Some(Ok(Bytes::from_static(b" "))));
        };
        self.serving = None;
        // The status has been sent. After an outage the client asks again, and gets its 503 then.
        let body = if reply.status == 200 { reply.body } else { std::mem::take(&mut self.so_far) };
        Poll::Ready(Some(Ok(body.into())))
    }
}
