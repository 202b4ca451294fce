//! Proves requests of release 0.1, which signed their chain and not their records.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::entry::{Entry, Someone, commitment, verdict};
use super::seal::{ADOPTED, HEAD_TYPE};
use super::witness::Keyring;
use crate::events::Happening;
use crate::request::{Request, RequestId, Status};
use crate::store::chain::{Head, Link, link_hash};

/// How far the clocks of two instances may have been apart.
const SKEW: SignedDuration = SignedDuration::from_hours(24);

/// A walk back from a chain's signed head. Each link that it passes is thereby signed too.
pub(crate) struct Search<'a> {
    keys: &'a Keyring,
    /// The head of the part that has yet to be read.
    rest: Head,
    /// The entries of each request, newest first.
    stories: HashMap<RequestId, Vec<Entry>>,
    unfinished: usize,
    earliest: Timestamp,
}

impl<'a> Search<'a> {
    pub(crate) fn new<'r>(
        keys: &'a Keyring,
        head: Head,
        requests: impl Iterator<Item = &'r Request> + Clone,
    ) -> Self {
        let stories: HashMap<_, _> = requests.clone().map(|it| (it.id, Vec::new())).collect();
        let earliest = requests.filter_map(|it| it.created_at.checked_sub(SKEW).ok()).min();
        let (unfinished, earliest) = (stories.len(), earliest.unwrap_or(Timestamp::MIN));
        let mut search = Self { keys, rest: head.clone(), stories, unfinished, earliest };
        search.stop_unless_signed(head.signature.as_deref());
        search
    }

    /// The position of the last link that is still wanted, if any is.
    pub(crate) fn wants(&self) -> Option<i64> {
        (self.unfinished > 0 && self.rest.length > 0).then_some(self.rest.length)
    }

    /// Takes the links that end with the wanted one, in their order.
    pub(crate) fn read(&mut self, links: Vec<Link>) {
        let wanted = self.rest.length;
        for Link { position, previous, entry, .. } in links.into_iter().rev() {
            let is_next = self.wants() == Some(position)
                && link_hash(position, &previous, entry.as_bytes()) == self.rest.hash;
            let entry = Entry::read(&entry).filter(|it| it.at.is_none_or(|at| at >= self.earliest));
            let Some(entry) = entry.filter(|_| is_next) else { break };
            (self.rest.length, self.rest.hash) = (position - 1, previous);
            if entry.kind == ADOPTED {
                self.stop_unless_signed(entry.signature.as_deref());
            } else if let Some((story, kind)) =
                entry.request.and_then(|id| self.stories.get_mut(&id)).zip(entry.happening())
            {
                self.unfinished = self.unfinished.saturating_sub((kind == Happening::Asked).into());
                story.push(entry);
            }
        }
        if self.rest.length == wanted {
            self.unfinished = 0;
        }
    }

    fn stop_unless_signed(&mut self, signature: Option<&str>) {
        let claims = signature.and_then(|jws| self.keys.accepted.claims(jws, HEAD_TYPE));
        if claims != Some(self.rest.claims()) {
            self.unfinished = 0;
        }
    }

    /// Whether the chain holds this request under its commitment, with these signers and this verdict.
    pub(crate) fn proves(&self, request: &Request) -> bool {
        let someone = |id: &String, issuer: &Option<String>| {
            Some(Someone { id: id.clone(), issuer: issuer.clone() })
        };
        let (principal, commitment) = (&request.subject.principal, Some(commitment(request)));
        let (mut is_asked, mut signers, mut given, mut has_ended) =
            (false, Vec::new(), None, false);
        for entry in self.stories.get(&request.id).into_iter().flatten().rev() {
            if entry.commitment != commitment
                || entry.permission.as_ref() != Some(&request.permission)
            {
                return false;
            }
            match entry.happening() {
                Some(Happening::Expired | Happening::Cancelled) => has_ended = true,
                // A later release signs the record too, so this one has lost its signature.
                _ if entry.v != 1 => return false,
                Some(Happening::Asked) => {
                    is_asked = entry.by == someone(&principal.id, &principal.issuer)
                }
                Some(Happening::Signed) => signers.push(entry.by.clone()),
                Some(Happening::Voided) => signers.retain(|signer| *signer != entry.by),
                Some(Happening::Approved) => given = Some((Status::Approved, entry)),
                Some(Happening::Rejected) => given = Some((Status::Rejected, entry)),
                Some(Happening::Resumed) => has_ended = true,
                _ => {}
            }
        }
        let given =
            given.map(|(status, it)| (status, it.by.as_ref().map(|by| &by.id), &it.vouched));
        let stored =
            verdict(request).map(|it| (it, request.resolved_by.as_ref(), &request.vouched));
        is_asked
            && signers
                .into_iter()
                .eq(request.approvals.iter().map(|it| someone(&it.by, &it.issuer)))
            && given == stored
            && !(has_ended && request.is_open())
    }
}
