//! Helpers for the futures of a call, most of which are ready at once.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;

/// Builds a large future out of line, so that a call which does not need it keeps a small stack.
#[inline(never)]
pub(crate) fn aside<F: Future>(future: impl FnOnce() -> F) -> Pin<Box<F>> {
    Box::pin(future())
}

/// The output of `work`, if it is ready now.
pub(super) async fn at_once<F: Future>(mut work: Pin<&mut F>) -> Option<F::Output> {
    poll_fn(|context| match work.as_mut().poll(context) {
        Poll::Ready(output) => Poll::Ready(Some(output)),
        Poll::Pending => Poll::Ready(None),
    })
    .await
}

/// The output of `work`, and whether it had to be waited for.
pub(super) async fn noting_wait<F: Future>(work: F) -> (F::Output, bool) {
    let mut work = pin!(work);
    match at_once(work.as_mut()).await {
        Some(output) => (output, false),
        None => (work.await, true),
    }
}
