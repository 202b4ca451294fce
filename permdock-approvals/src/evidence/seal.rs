//! Turns entries of the journal into the next links of their chain.

use std::collections::HashSet;

use serde_json::json;

use super::entry::{Entry, VERSION};
use super::witness::{ENTRY_TYPE, Keyring, offered};
use crate::request::Proof;
use crate::store::chain::{Head, Link};
use crate::store::{Sealing, Unsealed};

pub(super) const HEAD_TYPE: &str = "permdock-head+jwt";
pub(super) const ADOPTED: &str = "chain.adopted";
pub(super) const REJECTED: &str = "chain.rejected";

/// The next stretch of a chain.
pub(crate) struct Stretch {
    head: Head,
    links: Vec<Link>,
    sealed: Vec<i64>,
    /// How many of its entries no holder of a key wrote.
    pub(crate) rejected: usize,
}

impl Stretch {
    /// What a handle with these keys can add after `head`, if anything. It leaves what is signed
    /// with another key to an instance that has that key.
    pub(crate) fn after(
        head: Head,
        unsealed: Vec<Unsealed>,
        keys: Option<&Keyring>,
    ) -> Option<Self> {
        if keys.is_none() && head.signature.is_some() {
            return None;
        }
        let mut next = Self { head, links: Vec::new(), sealed: Vec::new(), rejected: 0 };
        let adoption = keys.and_then(|keys| adoption(&next.head, keys));
        next.links.extend(adoption.map(|entry| next.head.extend(entry)));
        let mut held_back = HashSet::new();
        for Unsealed { sequence, entry } in unsealed {
            let proof = match (keys, offered(&entry)) {
                (Some(keys), proof) => keys.check(ENTRY_TYPE, proof),
                (None, Proof::Unsigned) => Proof::Sound,
                (None, _) => Proof::OtherKey,
            };
            let read = || Entry::read(&entry).unwrap_or_default();
            if proof == Proof::OtherKey {
                held_back.extend(read().request);
                continue;
            }
            if !held_back.is_empty() && read().request.is_some_and(|id| held_back.contains(&id)) {
                continue;
            }
            // A true entry that was moved to another tenant's journal is not true of that tenant.
            let is_true =
                proof == Proof::Sound && (keys.is_none() || read().tenant == next.head.tenant);
            next.rejected += usize::from(!is_true);
            let entry = if is_true { entry } else { rejection(&next.head, &entry) };
            next.links.push(next.head.extend(entry));
            next.sealed.push(sequence);
        }
        next.head.signature = keys.map(|keys| (keys.sign)(HEAD_TYPE, &next.head.claims()));
        (!next.sealed.is_empty()).then_some(next)
    }

    pub(crate) fn sealing(&self) -> Sealing<'_> {
        Sealing { head: &self.head, links: &self.links, sealed: &self.sealed }
    }
}

/// Signing on top of a head that this key did not sign would vouch for a forged past. So the chain
/// keeps the signature that was found, and the auditor judges it.
fn adoption(found: &Head, keys: &Keyring) -> Option<String> {
    // Ed25519 is deterministic, and signing is cheaper than verifying.
    let is_own = || found.signature == Some((keys.sign)(HEAD_TYPE, &found.claims()));
    (found.length != 0 && !is_own()).then(|| {
        // Here and below, the keys are in canonical order.
        json!({ "signature": found.signature, "tenant": found.tenant, "type": ADOPTED, "v": VERSION })
            .to_string()
    })
}

/// Keeps the start of a forged entry as text, for `verify` to report.
fn rejection(head: &Head, entry: &str) -> String {
    const LONGEST: usize = 16 << 10;
    let entry = &entry[..entry.floor_char_boundary(LONGEST)];
    json!({ "entry": entry, "tenant": head.tenant, "type": REJECTED, "v": VERSION }).to_string()
}
