//! A request's body, read through a [`Watch`].

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use actix_web::dev::Payload;
use actix_web::error::PayloadError;
use actix_web::web::Bytes;
use futures_core::Stream;
use permdock_approvals::http::{CUT_OFF, Watch};

struct Watched<Confirm> {
    body: Payload,
    watch: Watch<Confirm>,
}

pub(crate) fn watched(
    body: Payload,
    watch: Watch<impl Future<Output = bool> + 'static>,
) -> Payload {
    Payload::Stream { payload: Box::pin(Watched { body, watch }) }
}

impl<Confirm: Future<Output = bool>> Stream for Watched<Confirm> {
    type Item = Result<Bytes, PayloadError>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Self { body, watch } = self.get_mut();
        let cut_off = || PayloadError::Io(io::Error::other(CUT_OFF));
        watch.poll(context, |context| Pin::new(body).poll_next(context), cut_off)
    }
}
