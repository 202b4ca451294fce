//! A request's body, read through a [`Watch`].

use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes, HttpBody};
use http_body::{Frame, SizeHint};
use permdock_approvals::http::{CUT_OFF, Watch};

struct Watched<Confirm> {
    body: Body,
    watch: Watch<Confirm>,
}

pub(crate) fn watched(
    body: Body,
    watch: Watch<impl Future<Output = bool> + Send + 'static>,
) -> Body {
    Body::new(Watched { body, watch })
}

impl<Confirm: Future<Output = bool>> HttpBody for Watched<Confirm> {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let Self { body, watch } = self.get_mut();
        watch.poll(
            context,
            |context| Pin::new(body).poll_frame(context),
            || axum::Error::new(CUT_OFF),
        )
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
