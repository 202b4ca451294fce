//! Events in the life of a request.

use std::sync::{Mutex, PoisonError};
use std::{future, io, thread};

use async_trait::async_trait;
use jiff::Timestamp;
use permdock_core::Token;
use serde::Serialize;
use tokio::runtime::{Builder, Handle};
use uuid::Uuid;

use super::queue::Queue;
use crate::error::{BoxError, ConfigError};
use crate::request::{Request, Status, is_withheld};

/// What happened to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Happening {
    /// It was made.
    #[serde(rename = "approval.asked")]
    Asked,
    /// Someone signed. The last signature is followed by [`Approved`](Self::Approved).
    #[serde(rename = "approval.signed")]
    Signed,
    /// It has every signature.
    #[serde(rename = "approval.approved")]
    Approved,
    /// Someone rejected it.
    #[serde(rename = "approval.rejected")]
    Rejected,
    /// More people may now sign. The sweep notices this.
    #[serde(rename = "approval.escalated")]
    Escalated,
    /// Its time ran out. The sweep notices this.
    #[serde(rename = "approval.expired")]
    Expired,
    /// Its call went ahead.
    #[serde(rename = "approval.resumed")]
    Resumed,
    /// A layer had spent it, and its call was then turned away before the handler started. It can
    /// be used again.
    #[serde(rename = "approval.returned")]
    Returned,
    /// It was withdrawn or superseded.
    #[serde(rename = "approval.cancelled")]
    Cancelled,
    /// A signature no longer counts.
    #[serde(rename = "approval.voided")]
    Voided,
}

impl Happening {
    /// The events that a change from `before` to `after` amounts to.
    pub(crate) fn between(before: &Request, after: &Request) -> impl Iterator<Item = Self> {
        let ended = match after.status {
            _ if after.consumed_at.is_some() => Some(Self::Resumed),
            _ if before.consumed_at.is_some() => Some(Self::Returned),
            Status::Pending => None,
            Status::Approved => Some(Self::Approved),
            Status::Rejected => Some(Self::Rejected),
            Status::Expired => Some(Self::Expired),
            Status::Cancelled => Some(Self::Cancelled),
        };
        let signed = (after.approvals.len() > before.approvals.len()).then_some(Self::Signed);
        let voided = std::iter::repeat_n(
            Self::Voided,
            after.voided.len().saturating_sub(before.voided.len()),
        );
        let escalated =
            (after.bookkeeping.escalated > before.bookkeeping.escalated).then_some(Self::Escalated);
        signed.into_iter().chain(voided).chain(escalated).chain(ended)
    }
}

/// One change of a request.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ApprovalEvent {
    /// Unique, for telling a repeated delivery from a new event.
    pub id: String,
    /// What happened.
    #[serde(rename = "type")]
    pub kind: Happening,
    /// When.
    #[serde(rename = "timestamp")]
    pub at: Timestamp,
    /// The call's token, which all its events share. If the call holds a secret, it is
    /// [`Token::WITHHELD`], which JSON leaves out.
    #[serde(skip_serializing_if = "is_withheld")]
    pub token: Token,
    /// The request after the change. A large one is a [`preview`](Request::preview).
    #[serde(rename = "data")]
    pub request: Request,
    /// Opens the request in the inbox, if the handle knows where that is. It never approves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

impl ApprovalEvent {
    pub(crate) fn new(
        kind: Happening,
        request: &Request,
        link: Option<String>,
        at: Timestamp,
    ) -> Self {
        let request = request.clone().previewed().for_others();
        Self { id: Uuid::new_v4().to_string(), kind, at, token: request.token, request, link }
    }
}

/// Tells people about requests, by chat or mail for instance.
///
/// Each notifier gets this process's events one at a time, on a thread of its own, so it never
/// delays or fails a call. It may use the app's pools and clients. While it is more than 4,096
/// events behind, new ones are dropped and counted. Those still queued when the process ends are
/// lost.
#[async_trait]
pub trait Notifier: Send + Sync + 'static {
    /// Handles one event. An error is logged, and the event is not offered again.
    async fn notify(&self, event: &ApprovalEvent) -> Result<(), BoxError>;
}

pub(crate) fn start(notifier: Box<dyn Notifier>) -> Result<Queue<ApprovalEvent>, ConfigError> {
    Queue::start(move |event| runtime()?.block_on(notifier.notify(event)))
}

/// The runtime that notifiers run on. It is shared, and lives until the process ends.
///
/// A connection that a notifier opens stays in the app's pool, and works only while the runtime
/// that opened it is running. So this one must keep running between events, while a notifier
/// blocks, and after the handle is dropped.
fn runtime() -> io::Result<Handle> {
    static RUNNING: Mutex<Option<Handle>> = Mutex::new(None);
    let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(handle) = &*running {
        return Ok(handle.clone());
    }
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let drive = move || runtime.block_on(future::pending::<()>());
    thread::Builder::new().name("permdock-notifiers".to_owned()).spawn(drive)?;
    Ok(running.insert(handle).clone())
}
