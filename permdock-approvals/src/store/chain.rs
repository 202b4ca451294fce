//! The hash chain.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub(crate) const HEAD_TYPE: &str = "permdock-head+jwt";
pub(crate) const ADOPTED: &str = "chain.adopted";

/// Makes a compact JWS of this type over these claims.
pub(crate) type Signer = dyn Fn(&str, &Value) -> String + Send + Sync;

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
    /// A JWS over the three above, if the handle that last wrote had a key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

impl Head {
    pub(crate) fn claims(&self) -> Value {
        json!({ "tenant": self.tenant, "length": self.length, "hash": self.hash })
    }
}

/// Entries for a store to add to a chain.
#[derive(Clone, Copy)]
pub struct Append<'a> {
    /// Whose chain.
    pub tenant: Option<&'a str>,
    entries: &'a [String],
    signer: Option<&'a Signer>,
}

impl<'a> Append<'a> {
    pub(crate) fn new(
        tenant: Option<&'a str>,
        entries: &'a [String],
        signer: Option<&'a Signer>,
    ) -> Self {
        Self { tenant, entries, signer }
    }

    /// The links to insert and the new head, given the head that the store has locked, with its
    /// signature. For a chain that does not exist yet, pass `Head::default()`.
    pub fn after(&self, head: &Head) -> (Vec<Link>, Head) {
        let mut next =
            Head { tenant: self.tenant.map(str::to_owned), signature: None, ..head.clone() };
        let adoption = self.adoption(&next.claims(), head);
        let links = adoption.iter().chain(self.entries).map(|entry| {
            next.length = next.length.saturating_add(1);
            let hash = link_hash(next.length, &next.hash, entry.as_bytes());
            Link {
                position: next.length,
                previous: std::mem::replace(&mut next.hash, hash.clone()),
                entry: entry.clone(),
                hash,
            }
        });
        let links = links.collect();
        next.signature = self.signer.map(|sign| sign(HEAD_TYPE, &next.claims()));
        (links, next)
    }

    /// Signing on top of a head that this key did not sign would vouch for a forged past. So the
    /// chain keeps the signature that was found, and the auditor judges it.
    fn adoption(&self, claims: &Value, found: &Head) -> Option<String> {
        let sign = self.signer.filter(|_| found.length != 0)?;
        // Ed25519 is deterministic, and signing is cheaper than verifying.
        (found.signature != Some(sign(HEAD_TYPE, claims))).then(|| {
            // The keys are in canonical order.
            json!({ "signature": found.signature, "tenant": self.tenant, "type": ADOPTED, "v": 1 })
                .to_string()
        })
    }
}

impl std::fmt::Debug for Append<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Append")
            .field("tenant", &self.tenant)
            .field("entries", &self.entries)
            .finish_non_exhaustive()
    }
}

/// `entry` is in canonical form.
pub(crate) fn link_hash(position: i64, previous: &str, entry: &[u8]) -> String {
    digest(&[format!("{position}\n{previous}\n").as_bytes(), entry])
}

pub(crate) fn digest(parts: &[&[u8]]) -> String {
    URL_SAFE_NO_PAD.encode(parts.iter().fold(Sha256::new(), Digest::chain_update).finalize())
}
