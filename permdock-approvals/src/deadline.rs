//! Bounds the time that anything outside the process may take.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use tokio::time::{Sleep, sleep};

use crate::error::{BoxError, Outage};

/// Like `tokio::time::timeout`, but work that is ready at once never touches the timer or clock.
pub(crate) async fn within<T>(
    deadline: Duration,
    what: &'static str,
    work: impl Future<Output = Result<T, impl Into<BoxError>>>,
) -> Result<T, Outage> {
    let mut work = pin!(work);
    let mut timer: Option<Pin<Box<Sleep>>> = None;
    poll_fn(|context| match work.as_mut().poll(context) {
        Poll::Ready(done) => {
            Poll::Ready(done.map_err(|error| Outage::Failed { what, source: error.into() }))
        }
        Poll::Pending => {
            let timer = timer.get_or_insert_with(|| Box::pin(sleep(deadline)));
            timer.as_mut().poll(context).map(|()| Err(Outage::TimedOut { what, deadline }))
        }
    })
    .await
}
