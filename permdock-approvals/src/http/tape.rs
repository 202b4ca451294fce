//! Shares a body between a handler, which reads it as a stream, and a guard that may need it whole.

use std::collections::VecDeque;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker, ready};

use bytes::Bytes;
use futures_core::{Stream, TryStream};
use permdock_core::Policy;

use super::exchange::BodyError;
use crate::handle::PermDock;

/// A framework's body.
pub trait Chunks: TryStream<Ok = Bytes, Error: fmt::Display> + Unpin {}

impl<S: TryStream<Ok = Bytes, Error: fmt::Display> + Unpin> Chunks for S {}

/// A stream of the source's chunks that keeps a copy of them. It reads ahead of its own reader
/// only when asked for the whole.
pub struct Tape<S: TryStream>(Arc<Mutex<Reel<S>>>);

struct Reel<S: TryStream> {
    source: S,
    has_ended: bool,
    /// Nothing is kept until a guard says how much it could use.
    limit: usize,
    copy: Result<Vec<u8>, BodyError>,
    /// Taken from the source, and not yet by the handler.
    unread: VecDeque<Result<Bytes, S::Error>>,
    /// The source wakes only whoever polled it last, who then wakes these.
    waiting: Vec<Waker>,
}

impl<S: Chunks> Tape<S> {
    /// Reads nothing yet.
    pub fn new(source: S) -> Self {
        Self(Arc::new(Mutex::new(Reel {
            source,
            has_ended: false,
            limit: 0,
            copy: Ok(Vec::new()),
            unread: VecDeque::new(),
            waiting: Vec::new(),
        })))
    }

    /// Starts keeping a copy of the body, up to the handle's limit. Call it before anything is
    /// read.
    pub fn keep<V: Policy>(&self, permdock: &PermDock<V>) {
        self.reel().limit = permdock.shared.http.body_limits.bytes;
    }

    pub(super) async fn whole(&self) -> Result<Bytes, BodyError> {
        poll_fn(|context| {
            let mut reel = self.reel();
            while !reel.has_ended && reel.copy.is_ok() {
                ready!(reel.advance(context));
            }
            Poll::Ready(reel.copy.clone().map(Bytes::from))
        })
        .await
    }

    fn reel(&self) -> MutexGuard<'_, Reel<S>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: Chunks> Reel<S> {
    /// Takes the next chunk from the source.
    fn advance(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let Poll::Ready(next) = Pin::new(&mut self.source).try_poll_next(context) else {
            if !self.waiting.iter().any(|waker| waker.will_wake(context.waker())) {
                self.waiting.push(context.waker().clone());
            }
            return Poll::Pending;
        };
        self.waiting.drain(..).for_each(Waker::wake);
        match (&next, &mut self.copy) {
            (None, _) => self.has_ended = true,
            (_, Err(_)) => {}
            (Some(Ok(chunk)), Ok(copy)) if copy.len() + chunk.len() <= self.limit => {
                copy.extend_from_slice(chunk)
            }
            (Some(Ok(_)), _) => self.copy = Err(BodyError::TooLarge),
            (Some(Err(error)), _) => self.copy = Err(BodyError::Unreadable(error.to_string())),
        }
        self.unread.extend(next);
        Poll::Ready(())
    }
}

impl<S: Chunks> Stream for Tape<S> {
    type Item = Result<Bytes, S::Error>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut reel = self.reel();
        if reel.unread.is_empty() && !reel.has_ended {
            ready!(reel.advance(context));
        }
        Poll::Ready(reel.unread.pop_front())
    }
}

impl<S: TryStream> Clone for Tape<S> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}
