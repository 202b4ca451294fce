//! What the chain and a receipt say of a request.

use jiff::Timestamp;
use permdock_core::engine::canonical_text;
use serde_json::{Value, json};

use crate::error::BoxError;
use crate::events::Happening;
use crate::request::{Request, Signature, Status};
use crate::store::chain::digest;

/// A salted digest of the token. The chain never holds the token itself, against which a reader
/// could test guesses at the call.
fn commitment(request: &Request) -> String {
    digest(&[format!("{}\n{}", request.bookkeeping.salt, request.token).as_bytes()])
}

fn person(signature: &Signature) -> Value {
    json!({ "id": signature.by, "issuer": signature.issuer })
}

/// The chain's entry for each happening, as canonical JSON. None holds a token, a row's id, a shown
/// field or a note.
pub(crate) fn entries(
    happenings: &[Happening],
    request: &Request,
    at: Timestamp,
) -> Result<Vec<String>, BoxError> {
    let count = happenings.iter().filter(|&&kind| kind == Happening::Voided).count();
    let mut voided = request.voided.iter().skip(request.voided.len().saturating_sub(count));
    happenings.iter().map(|&kind| entry(kind, request, &mut voided, at)).collect()
}

fn entry<'a>(
    kind: Happening,
    request: &Request,
    voided: &mut impl Iterator<Item = &'a Signature>,
    at: Timestamp,
) -> Result<String, BoxError> {
    let principal = &request.subject.principal;
    let resolver =
        |issuer| request.resolved_by.as_ref().map(|id| json!({ "id": id, "issuer": issuer }));
    let by = match kind {
        Happening::Asked | Happening::Resumed | Happening::Returned => Some(
            json!({ "id": principal.id, "issuer": principal.issuer, "actor": request.subject.actor }),
        ),
        Happening::Signed | Happening::Approved => request.approvals.last().map(person),
        Happening::Voided => voided.next().map(person),
        Happening::Rejected => resolver(&request.bookkeeping.resolver_issuer),
        Happening::Cancelled => resolver(&principal.issuer),
        _ => None,
    };
    let entry = json!({
        "v": 1,
        "type": kind,
        "at": at,
        "tenant": request.tenant(),
        "request": request.id,
        "permission": request.permission,
        "commitment": commitment(request),
        "by": by,
        "vouched": request.vouched,
    });
    Ok(String::from_utf8(canonical_text(&serde_json::to_vec(&entry)?)?)?)
}

/// The claims of a receipt, if the request got a verdict that still stands.
///
/// Without `with_token` the salt is left out too, since with it the commitment could be used to
/// test guesses at the call.
pub(crate) fn receipt(request: &Request, with_token: bool) -> Option<Value> {
    let resolved_at = request.resolved_at?;
    let verdict = match request.status {
        // An expired request that has a `resolved_at` was approved, and then not used in time.
        Status::Approved | Status::Expired => Status::Approved,
        Status::Rejected => Status::Rejected,
        Status::Pending | Status::Cancelled => return None,
    };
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
