//! The lines of an export: a header, then each chain's head and its records, then an end.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::store::chain::{Head, digest};

pub(super) const FORMAT: u32 = 1;
pub(super) const SEAL_TYPE: &str = "permdock-export+jwt";

/// How much an export holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// One for each tenant.
    pub chains: u64,
    /// In all of them.
    pub records: u64,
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
    End {
        chains: u64,
        records: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seal: Option<String>,
    },
}

/// A running hash of an export's heads. Each head is signed alone, so only this shows that a whole
/// chain was dropped from the file or swapped for an older one.
#[derive(Default)]
pub(super) struct Seal(String);

impl Seal {
    pub(super) fn add(&mut self, head: &Head) {
        self.0 = digest(&[format!("{}\n{}", self.0, head.hash).as_bytes()]);
    }

    pub(super) fn claims(&self, totals: Totals) -> Value {
        json!({ "chains": totals.chains, "records": totals.records, "heads": self.0 })
    }
}
