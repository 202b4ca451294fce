//! Helpers for the futures of a call, most of which are ready at once.

use std::pin::{Pin, pin};

use crate::deadline::at_once;

/// Builds a large future out of line, so that a call which does not need it keeps a small stack.
#[inline(never)]
pub fn aside<F: Future>(future: impl FnOnce() -> F) -> Pin<Box<F>> {
    Box::pin(future())
}

/// The output of `work`, and whether it had to be waited for.
pub(super) async fn noting_wait<F: Future>(work: F) -> (F::Output, bool) {
    let mut work = pin!(work);
    match at_once(work.as_mut()).await {
        Some(output) => (output, false),
        None => (work.await, true),
    }
}
