//! What the chain and a receipt say of a request.

use jiff::Timestamp;
use permdock_core::Actor;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::witness::{ENTRY_TYPE, Keyring};
use crate::error::BoxError;
use crate::events::Happening;
use crate::request::{Request, RequestId, Requester, Signature, Status};
use crate::store::chain::digest;

/// The version of an entry that names its revision and its predecessor.
pub(super) const VERSION: u32 = 2;

/// What is read back from an entry. Which members it has depends on its type and its version.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Entry {
    pub(super) v: u32,
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(crate) at: Option<Timestamp>,
    pub(super) tenant: Option<String>,
    pub(crate) request: Option<RequestId>,
    pub(crate) revision: Option<i64>,
    pub(super) previous: Option<String>,
    pub(super) permission: Option<String>,
    pub(super) commitment: Option<String>,
    pub(super) by: Option<Someone>,
    pub(super) vouched: Option<String>,
    /// The head's signature that a `chain.adopted` found.
    pub(super) signature: Option<String>,
    /// The text that a `chain.rejected` holds.
    pub(super) entry: Option<String>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub(super) struct Someone {
    pub(super) id: String,
    pub(super) issuer: Option<String>,
}

impl Entry {
    pub(crate) fn read(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    /// What happened, if it is about a request.
    pub(crate) fn happening(&self) -> Option<Happening> {
        Happening::deserialize(StrDeserializer::<Error>::new(&self.kind)).ok()
    }
}

/// A salted digest of the token. The chain never holds the token itself, against which a reader
/// could test guesses at the call.
pub(super) fn commitment(request: &Request) -> String {
    digest(&[format!("{}\n{}", request.bookkeeping.salt, request.token).as_bytes()])
}

/// An entry as it is written. Here and in [`By`], the fields are in the order of their names, so
/// that the JSON is in canonical form.
#[derive(Serialize)]
struct Written<'a> {
    at: Timestamp,
    by: Option<By<'a>>,
    commitment: &'a str,
    permission: &'a str,
    previous: Option<&'a str>,
    request: RequestId,
    revision: i64,
    tenant: Option<&'a str>,
    r#type: Happening,
    v: u32,
    vouched: Option<&'a str>,
}

#[derive(Serialize)]
struct By<'a> {
    /// Only the requester has this member.
    #[serde(skip_serializing_if = "Option::is_none")]
    actor: Option<&'a Option<Actor>>,
    id: &'a str,
    issuer: &'a Option<String>,
}

/// The entry for each happening, none of which holds a token, a row's id, a shown field or a note.
/// The request remembers the last one.
pub(crate) fn entries(
    happenings: &[Happening],
    request: &mut Request,
    at: Timestamp,
    keys: Option<&Keyring>,
) -> Result<Vec<String>, BoxError> {
    let mut voided = happenings.iter().filter(|&&kind| kind == Happening::Voided).count();
    let commitment = commitment(request);
    let entries = happenings.iter().map(|&kind| {
        let signature = request.voided.get(request.voided.len().saturating_sub(voided));
        voided -= usize::from(kind == Happening::Voided);
        let mut text = serde_json::to_string(&Written {
            at,
            by: by(kind, request, signature),
            commitment: &commitment,
            permission: &request.permission,
            previous: request.bookkeeping.last_entry.as_deref(),
            request: request.id,
            revision: request.bookkeeping.revision,
            tenant: request.tenant(),
            r#type: kind,
            v: VERSION,
            vouched: request.vouched.as_deref(),
        })?;
        keys.iter().for_each(|keys| keys.witness(ENTRY_TYPE, &mut text));
        request.bookkeeping.last_entry = Some(digest(&[text.as_bytes()]));
        Ok(text)
    });
    entries.collect()
}

fn by<'a>(kind: Happening, request: &'a Request, voided: Option<&'a Signature>) -> Option<By<'a>> {
    let Requester { principal, actor } = &request.subject;
    let signer =
        |signature: &'a Signature| By { actor: None, id: &signature.by, issuer: &signature.issuer };
    let resolver = |issuer| request.resolved_by.as_deref().map(|id| By { actor: None, id, issuer });
    match kind {
        Happening::Asked | Happening::Resumed | Happening::Returned => {
            Some(By { actor: Some(actor), id: &principal.id, issuer: &principal.issuer })
        }
        Happening::Signed | Happening::Approved => request.approvals.last().map(signer),
        Happening::Voided => voided.map(signer),
        Happening::Rejected => resolver(&request.bookkeeping.resolver_issuer),
        Happening::Cancelled => resolver(&principal.issuer),
        _ => None,
    }
}

/// The verdict that a request got, unless it was cancelled since.
pub(super) fn verdict(request: &Request) -> Option<Status> {
    request.resolved_at.and(match request.status {
        // An expired request that has a `resolved_at` was approved, and then not used in time.
        Status::Approved | Status::Expired => Some(Status::Approved),
        Status::Rejected => Some(Status::Rejected),
        Status::Pending | Status::Cancelled => None,
    })
}

/// The claims of a receipt, if the request got a verdict that still stands.
///
/// Without `with_token` the salt is left out too, since with it the commitment could be used to
/// test guesses at the call.
pub(crate) fn receipt(request: &Request, with_token: bool) -> Option<Value> {
    let (verdict, resolved_at) = verdict(request).zip(request.resolved_at)?;
    let mut claims = json!({
        "jti": request.id,
        "iat": resolved_at.as_second(),
        "verdict": verdict,
        "tenant": request.tenant(),
        "permission": request.permission,
        "resource": request.resource,
        "subject": request.subject,
        "approvals": request.approvals,
        "resolvedBy": request.resolved_by,
        "vouched": request.vouched,
        "commitment": commitment(request),
    });
    if with_token {
        claims["token"] = json!(request.token);
        claims["salt"] = json!(request.bookkeeping.salt);
    }
    Some(claims)
}
