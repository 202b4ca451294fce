//! Bounds the time that anything outside the process may take.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use tokio::time::timeout;

use crate::error::{BoxError, Outage};
use crate::telemetry;

/// Like `tokio::time::timeout`, but work that is ready at once never touches the timer or clock.
pub(crate) async fn within<T>(
    deadline: Duration,
    what: &'static str,
    work: impl Future<Output = Result<T, impl Into<BoxError>>>,
) -> Result<T, Outage> {
    let mut work = pin!(work);
    let done = match at_once(work.as_mut()).await {
        Some(done) => done,
        None => match Box::pin(timeout(deadline, work)).await {
            Ok(done) => done,
            Err(_) => return Err(counted(Outage::TimedOut { what, deadline })),
        },
    };
    done.map_err(|error| counted(Outage::Failed { what, source: error.into() }))
}

#[cold]
fn counted(outage: Outage) -> Outage {
    telemetry::outage(outage.what());
    outage
}

/// The output of `work`, if it is ready now.
#[inline(always)]
pub(crate) fn at_once<F: Future>(mut work: Pin<&mut F>) -> impl Future<Output = Option<F::Output>> {
    poll_fn(move |context| match work.as_mut().poll(context) {
        Poll::Ready(output) => Poll::Ready(Some(output)),
        Poll::Pending => Poll::Ready(None),
    })
}
