//! A request for approval, as the approver routes show it.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use permdock_core::engine::label;
use permdock_core::{Actor, Approvers, Identity, Token};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::similar::Similar;

pub(super) const FORMAT: u32 = 1;

/// One call that waits, or waited, for approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Request {
    /// The version of this format.
    pub v: u32,
    /// Names this request in verdicts. A call that is asked again gets a new id.
    pub id: RequestId,
    /// Names the call. The requester resumes with it.
    ///
    /// If the call holds a secret, everyone else gets [`Token::WITHHELD`], which JSON leaves out.
    #[serde(default = "withheld", skip_serializing_if = "is_withheld")]
    pub token: Token,
    /// The permission's key.
    pub permission: String,
    /// Its OAuth scope.
    pub scope: String,
    /// The tenant whose members may answer it: the row's or the input's, else the requester's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
    /// What the call is about.
    pub resource: ResourceRef,
    /// Each check of a call that has several. [`permission`](Self::permission) and
    /// [`resource`](Self::resource) are then those of the first that needs approval.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<RequestCheck>,
    /// Who asks.
    pub subject: Requester,
    /// Who must approve.
    pub approvers: Approvers,
    /// The shown fields. No other value of the row or the input is kept.
    pub summary: BTreeMap<String, Value>,
    /// The path and query of an HTTP call, with any secret redacted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The name of the MCP tool that was called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The names of what else the call holds, such as `memo`, `lines[].sku` or `body`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unshown: Vec<String>,
    /// Whether this copy has only the start of its long values, as a large request does in a list,
    /// a batch or an event. [`PermDock::request`](crate::PermDock::request) reads all of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub preview: bool,
    /// Whether its shown values, address and notes are gone, because its
    /// [retention](crate::Builder::retention) has passed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub erased: bool,
    /// The shown fields of which an earlier version of PermDock stored only the start.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cut: Vec<String>,
    /// When a pending request is read or listed, those like it that the reader may know of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<Similar>,
    /// One sentence that describes the request.
    pub detail: String,
    /// Where the call came from, such as `axum`.
    pub adapter: String,
    /// Its state when it was read.
    pub status: Status,
    /// The approvals so far.
    pub approvals: Vec<Signature>,
    /// The approvals of people who have left, which no longer count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub voided: Vec<Signature>,
    /// When it was asked.
    pub created_at: Timestamp,
    /// When it can no longer be answered or used.
    pub expires_at: Timestamp,
    /// When it was approved, rejected or cancelled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resolved_at: Option<Timestamp>,
    /// The id of the person who gave the last approval, rejected it or withdrew it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resolved_by: Option<String>,
    /// That person's name, if principals have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resolved_by_name: Option<String>,
    /// That person's note, or why it was cancelled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// When the approved call ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub consumed_at: Option<Timestamp>,
    /// The used or rejected request that this one asks for again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<RequestId>,
    /// The name of the app's own rule, if its verdict was vouched for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vouched: Option<String>,
    /// The plan that it was asked as a step of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanStep>,
    #[serde(skip)]
    pub(crate) bookkeeping: Bookkeeping,
}

impl Request {
    /// Who resolved it, as [`Identity::label`] writes a person.
    pub fn resolver(&self) -> Option<String> {
        Some(label(self.resolved_by.as_ref()?, self.resolved_by_name.as_deref()))
    }

    /// The copy for anyone but its requester. If the call holds a secret, the token and the digests
    /// are removed, since a reader could test guesses at the secret against them.
    pub(crate) fn for_others(mut self) -> Self {
        if self.bookkeeping.has_secret {
            self.token = Token::WITHHELD;
            let Bookkeeping { digests, likeness, salt, .. } = &mut self.bookkeeping;
            (*digests, *likeness, *salt) = (None, None, String::new());
        }
        self
    }
}

fn withheld() -> Token {
    Token::WITHHELD
}

pub(crate) fn is_withheld(token: &Token) -> bool {
    *token == Token::WITHHELD
}

/// What is stored with a request and never shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bookkeeping {
    /// Counts the requests that have had this token.
    pub(crate) generation: i64,
    /// Random, and hides the token in the evidence.
    pub(crate) salt: String,
    /// Counts this request's changes.
    pub(crate) revision: i64,
    pub(crate) tenant: Option<String>,
    /// The row's team, whose members' roles count too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) team: Option<String>,
    /// The team of each of the request's `checks`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) teams: Vec<Option<String>>,
    /// The issuer of whoever gave the verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) resolver_issuer: Option<String>,
    /// The digests of the call alone and of the row's state alone.
    pub(crate) digests: Option<(Token, Token)>,
    /// For each signature, the stages that it could count toward.
    pub(crate) eligible: Vec<Vec<usize>>,
    /// The row's version, if a new one voids the approval.
    pub(crate) version: Option<String>,
    /// The row's version in any case, if it is an integer and so has an order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) row_order: Option<i128>,
    /// In seconds, as are `use_within` and `escalated`.
    pub(crate) ttl: u32,
    pub(crate) use_within: Option<u32>,
    /// The delay of the latest escalation for which a sweep has sent an event.
    pub(crate) escalated: u32,
    /// Whether `use_within` may reach past the `ttl`.
    pub(crate) extends: bool,
    /// Shared by calls that look the same. A record of the first release has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) likeness: Option<String>,
    /// The latest earlier request with this token that was used or rejected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) follows: Option<RequestId>,
    /// Whether the call holds a secret, so that only its requester gets the token.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_secret: bool,
    /// Whether the handle that opened it bars requesters from signing, whatever the terms say.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) always_distinct: bool,
    /// The digest of its latest entry of evidence, which the next one names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) last_entry: Option<String>,
    #[serde(skip)]
    pub(crate) proof: Proof,
    /// Whether it has expired by the clock or was revoked, and that has yet to be recorded.
    #[serde(skip)]
    pub(crate) lapsed: bool,
    /// Its address in the inbox. It is not stored, since each handle has its own `inbox_url`.
    #[serde(skip)]
    pub(crate) link: Option<String>,
}

/// Whether a holder of the handle's key wrote a request as it was read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Proof {
    /// One did, or neither the handle nor the record has a key.
    #[default]
    Sound,
    /// It has a signature that has yet to be checked, over the text with this digest.
    Unchecked { jws: String, digest: String },
    /// It has no signature, and the chain has yet to be searched for it.
    Unsigned,
    /// It is signed with a key that the handle does not know.
    OtherKey,
    /// None did.
    Forged,
}

/// A [`Request`]'s place in a plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlanStep {
    /// Shared by the plan's requests.
    pub id: String,
    /// Its position among all the plan's steps, from 1.
    pub step: u32,
}

/// The resource of a [`Request`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ResourceRef {
    /// The resource's name.
    #[serde(rename = "type")]
    pub kind: String,
    /// The row's id, for a row action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

/// One of the checks of a [`Request`] for several rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RequestCheck {
    /// The permission's key.
    pub permission: String,
    /// What it is about.
    pub resource: ResourceRef,
    /// Whether it needs approval itself. If not, it only waits with the others.
    pub needs_approval: bool,
}

/// Who made a [`Request`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Requester {
    /// On whose authority.
    pub principal: Identity,
    /// Through which agent, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actor: Option<Actor>,
}

/// One person's approval.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signature {
    /// Their id.
    pub by: String,
    /// Their name, if principals have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Who vouches for the id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
    /// When they signed.
    pub at: Timestamp,
    /// The stage that it counts toward for now, from 0, when there are several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<usize>,
    /// Their note.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Signature {
    /// Who signed, as [`Identity::label`] writes a person.
    pub fn signer(&self) -> String {
        label(&self.by, self.name.as_deref())
    }
}

/// The state of a [`Request`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It waits for approvers.
    Pending,
    /// It has every signature. It stays approved once used; see [`Request::consumed_at`].
    Approved,
    /// An approver refused it.
    Rejected,
    /// Its time ran out before it was answered, or before it was used.
    Expired,
    /// It was withdrawn.
    Cancelled,
}

impl Status {
    /// The wire name.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Approved => "approved",
            Self::Rejected => "rejected",
            Self::Expired => "expired",
            Self::Cancelled => "cancelled",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The random id of a [`Request`], written as a UUID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
// Every permit holds an `Option` of this. Without the alignment it is copied in odd-sized pieces,
// which stalls the processor.
#[repr(align(8))]
pub struct RequestId(pub(super) Uuid);

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for RequestId {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, uuid::Error> {
        text.parse().map(Self)
    }
}
