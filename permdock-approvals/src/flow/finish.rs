//! Keeps a call that spends an approval running when its client hangs up.
//!
//! A server drops the future of a call whose connection is gone. That is right for most calls, but
//! would leave an approval spent and its work half done.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use tokio::sync::watch;

use super::waiting::aside;
use crate::handle::Shared;

/// Made once a call is about to spend an approval. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Commitment(Arc<Mutex<Option<Running>>>);

/// `PermDock::shutdown` waits until every one of these is dropped.
type Running = watch::Receiver<()>;

impl Commitment {
    pub(super) fn make(&self, shared: &Shared) {
        *self.running() = Some(shared.running.subscribe());
    }

    fn running(&self) -> MutexGuard<'_, Option<Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Hands the rest of a call to the runtime.
pub type Detach<F> = fn(Pin<Box<F>>, Running);

/// Detaches a call that may move between threads.
pub fn on_any_thread<F: Future + Send + 'static>(work: Pin<Box<F>>, running: Running) {
    detach(|| tokio::spawn(rest(work, running)));
}

/// Detaches a call that must stay on its thread, as those of actix-web do.
pub fn on_this_thread<F: Future + 'static>(work: Pin<Box<F>>, running: Running) {
    detach(|| tokio::task::spawn_local(rest(work, running)));
}

async fn rest(work: impl Future, _running: Running) {
    work.await;
}

/// Spawning panics where there is no runtime, and a destructor must not.
fn detach<Task>(spawn: impl FnOnce() -> Task) {
    if catch_unwind(AssertUnwindSafe(spawn)).is_err() {
        tracing::error!("an approved call was dropped outside its runtime, and could not finish");
    }
}

/// Polls `F` inline. If it is dropped unfinished after its commitment was made, `F` is detached.
pub struct Finishing<F> {
    work: Option<Pin<Box<F>>>,
    commitment: Commitment,
    detach: Detach<F>,
}

impl<F: Future> Finishing<F> {
    /// `work` spends, which makes the commitment that it is given, and then runs the handler.
    pub fn new(
        commitment: Commitment,
        detach: Detach<F>,
        work: impl FnOnce(Commitment) -> F,
    ) -> Self {
        Self { work: Some(aside(|| work(commitment.clone()))), commitment, detach }
    }
}

impl<F: Future> Future for Finishing<F> {
    type Output = F::Output;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        // Taken out, so that work which has ended or panicked is never detached.
        let Some(mut work) = self.work.take() else {
            return Poll::Pending;
        };
        let polled = work.as_mut().poll(context);
        self.work = polled.is_pending().then_some(work);
        polled
    }
}

impl<F> Drop for Finishing<F> {
    fn drop(&mut self) {
        let running = self.commitment.running().take();
        if let Some((work, running)) = self.work.take().zip(running) {
            (self.detach)(work, running);
        }
    }
}
