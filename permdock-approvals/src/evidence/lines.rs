//! The lines of an export: a header, then each chain's head and its records, then an end.
//! A chain's entries that were not yet sealed follow its records.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::store::chain::{Head, digest};

pub(super) const FORMAT: u32 = 2;
pub(super) const SEAL_TYPE: &str = "permdock-export+jwt";

/// How much an export holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// One for each tenant.
    pub chains: u64,
    /// In all of them.
    pub records: u64,
    /// The entries that were committed and not yet in their chain. They are not among the records.
    pub unsealed: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Line {
    PermdockEvidence {
        v: u32,
    },
    Head(Head),
    Record {
        position: i64,
        previous: String,
        entry: Box<RawValue>,
        hash: String,
    },
    Unsealed {
        entry: Box<RawValue>,
    },
    End {
        chains: u64,
        records: u64,
        #[serde(default)]
        unsealed: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seal: Option<String>,
    },
}

/// A running hash of an export's heads and unsealed entries. Each head is signed alone, so only this shows that a whole
/// chain was dropped from the file or swapped for an older one.
#[derive(Default)]
pub(super) struct Seal(String);

impl Seal {
    /// Takes a head's hash, or the digest of an unsealed entry.
    pub(super) fn add(&mut self, hash: &str) {
        self.0 = digest(&[format!("{}\n{hash}", self.0).as_bytes()]);
    }

    pub(super) fn claims(&self, totals: Totals) -> Value {
        json!({ "chains": totals.chains, "records": totals.records, "heads": self.0 })
    }
}
