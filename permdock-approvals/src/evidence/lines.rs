//! The lines of an export: a header, then each chain's head and its records, then an end.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::chain::Head;

pub(super) const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Line {
    PermdockEvidence { v: u32 },
    Head(Head),
    Record { position: i64, previous: String, entry: Box<RawValue>, hash: String },
    End { chains: u64, records: u64 },
}
