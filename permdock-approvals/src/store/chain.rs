//! Each tenant's hash chain, and the journal in which entries wait to be sealed into it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// One record of a tenant's chain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// From 1.
    pub position: i64,
    /// The hash of the link before it. The first has an empty one.
    pub previous: String,
    /// What happened, as JSON. Kept byte for byte.
    pub entry: String,
    /// Covers the three above.
    pub hash: String,
}

/// The end of a tenant's chain.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Head {
    /// Whose chain it is.
    pub tenant: Option<String>,
    /// How many links it has.
    pub length: i64,
    /// The last link's hash.
    pub hash: String,
    /// A JWS over the three above, if the handle that last sealed had a key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

impl Head {
    pub(crate) fn claims(&self) -> Value {
        json!({ "tenant": self.tenant, "length": self.length, "hash": self.hash })
    }

    /// Moves this head past one more entry, and leaves it unsigned.
    pub(crate) fn extend(&mut self, entry: String) -> Link {
        (self.length, self.signature) = (self.length.saturating_add(1), None);
        let hash = link_hash(self.length, &self.hash, entry.as_bytes());
        let previous = std::mem::replace(&mut self.hash, hash.clone());
        Link { position: self.length, previous, entry, hash }
    }
}

/// Entries for a store to add to its journal, in order.
#[derive(Clone, Copy, Debug)]
pub struct Append<'a> {
    /// Whose chain they are for.
    pub tenant: Option<&'a str>,
    /// Each is kept byte for byte.
    pub entries: &'a [String],
}

/// An entry in the journal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsealed {
    /// The store's number for it.
    pub sequence: i64,
    /// What happened, as JSON.
    pub entry: String,
}

/// One atomic step from the journal to a chain.
#[derive(Clone, Copy, Debug)]
pub struct Sealing<'a> {
    /// The chain's new end.
    pub head: &'a Head,
    /// The links that lead up to it from the old one.
    pub links: &'a [Link],
    /// The [`sequence`](Unsealed::sequence) of each entry to delete from the journal.
    pub sealed: &'a [i64],
}

impl Sealing<'_> {
    /// The length that the chain must still have, which is 0 for one that does not exist yet.
    pub fn follows(&self) -> i64 {
        self.head.length.saturating_sub(self.links.len() as i64)
    }
}

/// `entry` is in canonical form.
pub(crate) fn link_hash(position: i64, previous: &str, entry: &[u8]) -> String {
    digest(&[format!("{position}\n{previous}\n").as_bytes(), entry])
}

pub(crate) fn digest(parts: &[&[u8]]) -> String {
    URL_SAFE_NO_PAD.encode(parts.iter().fold(Sha256::new(), Digest::chain_update).finalize())
}
