//! What a request keeps of its call for approvers to read.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use permdock_core::engine::{Carried, Proposal, cut, is_cut};
use serde_json::{Value, json};

use super::model::{Request, Status};
use super::unshown::Members;
use crate::secrets::{REDACTED, is_secret_name, redact_url};
use crate::store::chain::digest;

const WHOLE_UP_TO_BYTES: usize = 8 << 10;

impl Request {
    /// Records the shown values, where the call was sent, and the names of all else that it holds.
    pub(super) fn showing(mut self, proposal: &Proposal) -> Self {
        let (carried, members) = (&proposal.carried, Members::of(proposal));
        let address = carried.address.as_deref().map(|address| redacted(address, carried));
        self.bookkeeping.has_secret = has_secret(carried, &members);
        // A layer that runs before routing covers several methods, so approvers are shown which one
        // was used.
        let method = carried.text("target").and_then(|target| target.split(' ').next());
        self.address = match method {
            Some(method) => address.map(|address| format!("{method} {address}")),
            None => address,
        };
        self.summary.clone_from(&proposal.summary);
        self.tool = carried.text("tool").map(str::to_owned);
        self.unshown = members.unshown();
        self
    }

    /// The bytes of JSON that its shown values and its address take.
    pub(crate) fn shown_size(&self) -> usize {
        let json = serde_json::to_vec(&(&self.summary, &self.address));
        json.map_or(usize::MAX, |json| json.len())
    }

    /// Works out which values were cut and whether there was a secret, since release 0.1 stored
    /// neither fact.
    pub(super) fn mark_first_release(&mut self) {
        let was_cut = |value: &Value| value.as_str().is_some_and(is_cut);
        let names = self.summary.iter().filter(|(_, value)| was_cut(value));
        self.cut = names.map(|(name, _)| name.clone()).collect();
        self.bookkeeping.has_secret |=
            self.summary.values().any(|value| value.to_string().contains(REDACTED));
    }

    /// Release 0.1 stored only the start of long values. When the call of such a pending request is
    /// sent again, this gives the request with its values whole.
    pub(crate) fn completed(&self, proposal: &Proposal) -> Option<Self> {
        let lacks_some = !self.cut.is_empty() && self.summary != proposal.summary;
        (lacks_some && self.status == Status::Pending)
            .then(|| Self { cut: Vec::new(), ..self.clone() }.showing(proposal))
    }

    /// Whether a request whose document has this many bytes could differ from its preview.
    pub(crate) fn may_be_previewed(bytes: usize) -> bool {
        bytes > WHOLE_UP_TO_BYTES
    }

    /// A copy for a list or an event, which must stay small however large its requests are.
    pub(crate) fn previewed(mut self) -> Self {
        // Each cut value starts with a notice, so that it misleads nobody in a client that ignores
        // `preview`.
        let start = |text: &str| cut(text).map(|start| format!("[only the start] {start}"));
        if self.preview || self.shown_size() <= WHOLE_UP_TO_BYTES {
            return self;
        }
        for value in self.summary.values_mut() {
            let text = value.as_str().map_or_else(|| value.to_string().into(), Cow::from);
            if let Some(start) = start(&text) {
                (*value, self.preview) = (start.into(), true);
            }
        }
        if let Some(start) = self.address.as_deref().and_then(start) {
            (self.address, self.preview) = (Some(start), true);
        }
        self
    }
}

/// Whether the call holds a secret, so that only its requester may have its token.
pub(crate) fn holds_secret(proposal: &Proposal) -> bool {
    has_secret(&proposal.carried, &Members::of(proposal))
}

fn has_secret(carried: &Carried, members: &Members<'_>) -> bool {
    let in_address = |address: &str| redacted(address, carried) != address;
    carried.has_secret || members.has_secret() || carried.address.as_deref().is_some_and(in_address)
}

/// The address without the secrets in its query, and without a path parameter named as one.
fn redacted(address: &str, carried: &Carried) -> String {
    let secrets: Vec<&[u8]> = (carried.extras.iter())
        .filter(|(name, _)| name.strip_prefix("path:").is_some_and(is_secret_name))
        .flat_map(|(_, value)| value.split(|&byte| byte == b'/').chain([value.as_slice()]))
        .filter(|secret| !secret.is_empty())
        .collect();
    let (path, query) = address.split_at(address.find('?').unwrap_or(address.len()));
    let segments = path.split('/').map(|segment| {
        let decoded = Cow::from(percent_decode_str(segment));
        // A parameter can share its segment with fixed text, as in `{token}.json`.
        let holds = |secret: &&[u8]| decoded.windows(secret.len()).any(|part| part == *secret);
        if secrets.iter().any(holds) { REDACTED } else { segment }
    });
    redact_url(&(segments.collect::<Vec<_>>().join("/") + query)).into_owned()
}

/// A digest that is equal for calls that would look the same to approvers.
///
/// It leaves out what a client can vary to no effect, such as the query and ignored members.
pub(super) fn likeness(proposal: &Proposal) -> String {
    let Proposal { tenant, permission, row, summary, carried, principal, .. } = proposal;
    let shown = json!([tenant, permission, row, carried.text("tool"), summary]).to_string();
    if !summary.is_empty() {
        return digest(&[shown.as_bytes()]);
    }
    // With no shown fields, all calls would look alike, so the call's content is digested instead.
    // The requester is included, so that nobody else can confirm a guess at that content by sending
    // the same call.
    let has_typed = carried.typed_input.is_some();
    let extras = carried.extras.iter().filter(|(name, _)| match name.as_str() {
        "query" | "content-type" | "form" => false,
        "arguments" | "json" => !has_typed,
        _ => true,
    });
    let extras: Vec<_> = extras.map(|(name, value)| (name, digest(&[value]))).collect();
    let sent = json!([super::person::key(principal), extras]).to_string();
    digest(&[shown.as_bytes(), sent.as_bytes(), carried.typed_input.as_deref().unwrap_or_default()])
}
