//! Notices when a client keeps a call waiting for its body.

use std::future::Ready;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, ready};

/// What a body that a [`Watch`] has cut off ends with.
pub const CUT_OFF: &str = "the call was no longer allowed when its body ended";

/// Stands between a request's body and whoever reads it.
///
/// If the body had to be waited for, its end is held back until `Confirm` says that the call still
/// holds. If it does not, the body ends in an error, and so an extractor never yields it.
pub struct Watch<Confirm = Ready<bool>> {
    waited: Arc<AtomicBool>,
    has_ended: bool,
    confirm: Option<Pin<Box<Confirm>>>,
}

impl Default for Watch {
    fn default() -> Self {
        Self { waited: Arc::default(), has_ended: false, confirm: None }
    }
}

impl Watch {
    /// Another watch, whose waits this one knows of.
    pub(super) fn share(&self) -> Self {
        Self { waited: Arc::clone(&self.waited), has_ended: false, confirm: None }
    }

    pub(super) fn has_waited(&self) -> bool {
        self.waited.load(Relaxed)
    }

    pub(super) fn confirming<Confirm>(self, confirm: Confirm) -> Watch<Confirm> {
        Watch { waited: self.waited, has_ended: false, confirm: Some(Box::pin(confirm)) }
    }
}

impl<Confirm: Future<Output = bool>> Watch<Confirm> {
    /// Polls the body through `next`. `cut_off` makes the framework's error for a broken body.
    pub fn poll<Chunk, Error>(
        &mut self,
        context: &mut Context<'_>,
        next: impl FnOnce(&mut Context<'_>) -> Poll<Option<Result<Chunk, Error>>>,
        cut_off: impl FnOnce() -> Error,
    ) -> Poll<Option<Result<Chunk, Error>>> {
        if !self.has_ended {
            match next(context) {
                Poll::Ready(None) => self.has_ended = true,
                Poll::Pending => {
                    self.waited.store(true, Relaxed);
                    return Poll::Pending;
                }
                chunk => return chunk,
            }
        }
        let holds = match self.confirm.as_mut().filter(|_| self.waited.load(Relaxed)) {
            Some(confirm) => ready!(confirm.as_mut().poll(context)),
            None => true,
        };
        self.confirm = None;
        Poll::Ready((!holds).then(|| Err(cut_off())))
    }
}
