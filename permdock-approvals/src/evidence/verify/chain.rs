//! Checks one tenant's chain, record by record.

use std::collections::HashSet;

use permdock_core::engine::canonical_text;

use super::baseline::Seen;
use super::error::{Flaw, VerifyError};
use super::reader::Lines;
use crate::evidence::Verifier;
use crate::evidence::entry::Entry;
use crate::evidence::life_cycle::Lives;
use crate::evidence::seal::{ADOPTED, HEAD_TYPE, REJECTED};
use crate::evidence::witness::{ENTRY_TYPE, holds, offered};
use crate::store::chain::{Head, digest, link_hash};

/// One chain, as far as it has been read.
pub(super) struct Chain<'a> {
    pub(super) head: Head,
    pub(super) length: i64,
    hash: String,
    lives: Lives,
    /// The digests of its unsealed entries.
    unsealed: Vec<String>,
    keys: Option<&'a dyn Verifier>,
    /// The chain in an earlier export, less the unsealed entries that have been met again.
    earlier: Seen,
}

impl<'a> Chain<'a> {
    pub(super) fn new(head: Head, keys: Option<&'a dyn Verifier>, earlier: Seen) -> Self {
        let (hash, lives, unsealed) = Default::default();
        Self { head, length: 0, hash, lives, unsealed, keys, earlier }
    }

    pub(super) fn extend(
        &mut self,
        position: i64,
        previous: &str,
        entry: &str,
        hash: &str,
        lines: &mut Lines<'_>,
    ) -> Result<(), VerifyError> {
        let (expected, line) = (self.length + 1, lines.number);
        let text = canonical_text(entry.as_bytes()).unwrap_or_default();
        let entry = Entry::read(entry).filter(|_| link_hash(position, previous, &text) == hash);
        let Some(entry) = entry else { return Err(self.flawed(expected, Flaw::Edited, line)) };
        let (position, flaw) = if entry.tenant != self.head.tenant {
            (expected, Flaw::Foreign)
        } else if position < expected || !self.unsealed.is_empty() {
            (position, Flaw::Reordered)
        } else if position > expected {
            (expected, if lines.has_later(expected) { Flaw::Reordered } else { Flaw::Removed })
        } else if position > self.head.length {
            (position, Flaw::PastHead)
        } else if previous != self.hash {
            // The previous record matches its own hash but not this link, so it was edited and
            // hashed again.
            (self.length.max(1), Flaw::Edited)
        } else if entry.kind == ADOPTED && !self.was_signed(entry.signature.as_deref()) {
            (self.length, Flaw::Adopted)
        } else if position == self.earlier.length && hash != self.earlier.hash {
            (position, Flaw::RolledBack)
        } else if let Some(flaw) = self.judge(&entry, &text, hash) {
            (position, flaw)
        } else {
            self.length = position;
            hash.clone_into(&mut self.hash);
            return Ok(());
        };
        Err(self.flawed(position, flaw, line))
    }

    /// What is wrong with the entry of a record that is in its place, unless the auditor trusts it.
    fn judge(&mut self, entry: &Entry, text: &[u8], hash: &str) -> Option<Flaw> {
        let rejected = entry.entry.as_deref().filter(|_| entry.kind == REJECTED);
        self.meet(rejected.map_or(text, str::as_bytes));
        let (flaw, request) = match rejected {
            Some(forged) => (Flaw::Forged, Entry::read(forged).and_then(|it| it.request)),
            None if self.lives.admit(entry, text) => return None,
            None => (Flaw::Impossible, entry.request),
        };
        self.lives.excuse(request);
        Some(flaw).filter(|_| self.keys.is_none_or(|keys| !keys.trusts(hash)))
    }

    /// Checks an entry that no head covers, so that it needs its own signature. Returns its digest.
    pub(super) fn add_unsealed(&mut self, entry: &str, line: u64) -> Result<String, VerifyError> {
        if self.length < self.head.length {
            return Err(self.flawed(self.length + 1, Flaw::Removed, line));
        }
        let text = canonical_text(entry.as_bytes()).unwrap_or_default();
        let proof = offered(&String::from_utf8_lossy(&text));
        let flaw = match Entry::read(entry) {
            None => Flaw::Edited,
            Some(entry) if entry.tenant != self.head.tenant => Flaw::Foreign,
            Some(_) if self.keys.is_some_and(|it| !holds(it, ENTRY_TYPE, &proof)) => Flaw::Forged,
            Some(entry) if !self.lives.admit(&entry, &text) => Flaw::Impossible,
            Some(_) => {
                self.meet(&text);
                self.unsealed.push(digest(&[&text]));
                return Ok(digest(&[&text]));
            }
        };
        Err(self.flawed(self.length + 1 + self.unsealed.len() as i64, flaw, line))
    }

    fn meet(&mut self, entry: &[u8]) {
        if !self.earlier.unsealed.is_empty() && self.length >= self.earlier.length {
            self.earlier.unsealed.remove(&digest(&[entry]));
        }
    }

    /// Whether the chain so far was once a head with this signature, if there are keys to tell by.
    fn was_signed(&self, signature: Option<&str>) -> bool {
        let head = Head { length: self.length, hash: self.hash.clone(), ..self.head.clone() };
        self.keys.is_none_or(|keys| {
            keys.trusts(&self.hash)
                || signature.and_then(|jws| keys.claims(jws, HEAD_TYPE)) == Some(head.claims())
        })
    }

    /// Checks its end, and returns what a later export must still hold.
    pub(super) fn close(self, line: u64) -> Result<(Option<String>, Seen), VerifyError> {
        let signature = self.head.signature.as_ref();
        let signed = self.keys.map(|keys| signature.and_then(|jws| keys.claims(jws, HEAD_TYPE)));
        // A head whose length was lowered still carries the signature of the longer chain, so the
        // signed length counts too.
        let signed_length = signed.as_ref().and_then(|claims| claims.as_ref()?["length"].as_i64());
        // A tenant's first entries have no head to sign until they are sealed.
        let is_new = self.length == 0 && !self.unsealed.is_empty();
        let (position, flaw) = if self.length < self.head.length.max(signed_length.unwrap_or(0)) {
            (self.length + 1, Flaw::Removed)
        } else if self.hash != self.head.hash {
            (self.length, Flaw::Rewritten)
        } else if self.length < self.earlier.length {
            (self.length + 1, Flaw::RolledBack)
        } else if !self.earlier.unsealed.is_empty() {
            (self.earlier.length, Flaw::LostUnsealed)
        } else if !is_new && !self.was_signed(signature.map(String::as_str)) {
            (self.length, Flaw::Unsigned)
        } else {
            let unsealed = HashSet::from_iter(self.unsealed);
            return Ok((self.head.tenant, Seen { length: self.length, hash: self.hash, unsealed }));
        };
        Err(self.flawed(position, flaw, line))
    }

    pub(super) fn flawed(&self, position: i64, flaw: Flaw, line: u64) -> VerifyError {
        VerifyError::Record { tenant: self.head.tenant.clone(), position, flaw, line }
    }
}
