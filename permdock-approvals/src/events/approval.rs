//! Events in the life of a request.

use jiff::Timestamp;
use permdock_core::Token;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::request::{Request, Status, is_withheld};

/// What happened to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// More people may now sign.
    #[serde(rename = "approval.escalated")]
    Escalated,
    /// Its time ran out.
    #[serde(rename = "approval.expired")]
    Expired,
    /// Its call went ahead.
    #[serde(rename = "approval.resumed")]
    Resumed,
    /// It was spent, and its call was then turned away before its work started. It can be used
    /// again, unless its cancellation follows.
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
        let is_returned = before.consumed_at.is_some() && after.consumed_at.is_none();
        let ended = match after.status {
            _ if before.state() == after.state() && !before.bookkeeping.lapsed => None,
            _ if after.consumed_at.is_some() => Some(Self::Resumed),
            Status::Approved if is_returned => None,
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
        signed
            .into_iter()
            .chain(voided)
            .chain(escalated)
            .chain(is_returned.then_some(Self::Returned))
            .chain(ended)
    }
}

/// One change of a request.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ApprovalEvent {
    /// The same in each delivery of this event, on every instance, and in no other event.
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
    /// `entry` is the change's entry of evidence, which no other change has.
    pub(crate) fn new(
        kind: Happening,
        at: Timestamp,
        entry: &str,
        request: Request,
        link: Option<String>,
    ) -> Self {
        let bytes = Sha256::digest(entry).first_chunk().copied().unwrap_or_default();
        let id = uuid::Builder::from_custom_bytes(bytes).into_uuid().to_string();
        let request = request.for_others();
        Self { id, kind, at, token: request.token, request, link }
    }
}
