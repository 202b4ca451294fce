//! What one export obliges the next to hold.

use std::collections::{BTreeMap, HashSet};

/// The end of each chain in the last export that [`verify_since`](super::verify_since) accepted.
/// The default obliges nothing.
#[derive(Clone, Debug, Default)]
pub struct Baseline(pub(super) BTreeMap<Option<String>, Seen>);

/// The end of one chain.
#[derive(Clone, Debug, Default)]
pub(super) struct Seen {
    pub(super) length: i64,
    pub(super) hash: String,
    /// The digests of the entries that were not yet sealed.
    pub(super) unsealed: HashSet<String>,
}
