//! The members that problem types add, with the shape of each.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::request::{RequestId, Status};

/// One member of a JSON object.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    pub(crate) is_required: bool,
}

/// What a member holds.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Text,
    Integer,
    Uuid,
    Time,
    /// A request's [`Status`].
    Status,
    /// A [`Denial`](permdock_core::Denial).
    Denial,
    List(&'static Shape),
    Object(&'static [Member]),
}

impl Member {
    const fn new(name: &'static str, shape: Shape) -> Self {
        Self { name, shape, is_required: true }
    }

    pub(super) const fn optional(self) -> Self {
        Self { is_required: false, ..self }
    }
}

const TEXTS: Shape = Shape::List(&Shape::Text);

pub(super) const PERMISSION: Member = Member::new("permission", Shape::Text);
pub(super) const SCOPE: Member = Member::new("scope", Shape::Text);
pub(super) const RESOURCE: Member =
    Member::new("resource", Shape::Object(&[RESOURCE_TYPE, RESOURCE_ID]));
pub(super) const RESOURCE_ID: Member = Member::new("id", Shape::Text).optional();
pub(super) const RESOURCE_TYPE: Member = Member::new("type", Shape::Text);
pub(super) const DENIALS: Member = Member::new("denials", Shape::List(&Shape::Denial));
pub(super) const ALTERNATIVES: Member = Member::new("alternatives", TEXTS);
pub(super) const PLANS: Member = Member::new("plans", TEXTS);
pub(super) const ACR_VALUES: Member = Member::new("acrValues", TEXTS).optional();
pub(super) const AMR_VALUES: Member = Member::new("amrValues", TEXTS).optional();
pub(super) const MAX_AGE: Member = Member::new("maxAge", Shape::Integer).optional();
pub(super) const REASON: Member = Member::new("reason", Shape::Text);
pub(super) const TOKEN: Member = Member::new("token", Shape::Text);

pub(super) const ISSUES: Member =
    Member::new("issues", Shape::List(&Shape::Object(&[ISSUE_PATH, ISSUE_MESSAGE])));
pub(super) const ISSUE_PATH: Member = Member::new("path", Shape::Text);
pub(super) const ISSUE_MESSAGE: Member = Member::new("message", Shape::Text);

const REQUEST_ID: Member = Member::new("id", Shape::Uuid);

/// The request that a call waits for, as a whole [`RequestRef`].
pub(super) const APPROVAL: Member = Member::new(
    "approval",
    Shape::Object(&[
        REQUEST_ID,
        Member::new("status", Shape::Status),
        Member::new("expiresAt", Shape::Time),
        Member::new("at", Shape::Text).optional(),
    ]),
);

/// The request that a call could not be resumed with, as a [`RequestRef`] with only its id.
pub(super) const UNUSABLE_APPROVAL: Member =
    Member::new(APPROVAL.name, Shape::Object(&[REQUEST_ID])).optional();

/// A problem's `approval` member: the request that the problem is about.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestRef {
    /// The request's id.
    pub id: RequestId,
    /// Its status, if the call waits for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// When it expires, if the call waits for it. No reader acts on this, so none can fail on it.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub(super) expires_at: Option<Timestamp>,
    /// Where a person opens it, if the server knows the address of its inbox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}
