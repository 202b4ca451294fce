//! Which entries can follow each other for one request.

use std::collections::HashMap;

use super::entry::Entry;
use crate::events::Happening;
use crate::request::RequestId;
use crate::store::chain::digest;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Pending,
    JustSigned,
    Approved,
    Resumed,
    Ended,
    /// The auditor has accepted a flaw in it, after which nothing can be said.
    Excused,
}

/// The start of an entry's digest. A whole one would double the memory for each request.
type Mark = [u8; 11];

/// Where each request of one chain stands. Those that have ended stay, to notice a second life.
#[derive(Default)]
pub(super) struct Lives(HashMap<RequestId, (Stage, Option<Mark>)>);

impl Lives {
    /// Whether this entry, whose canonical form is `text`, can come next.
    pub(super) fn admit(&mut self, entry: &Entry, text: &[u8]) -> bool {
        use Stage::{Approved, Ended, Excused, JustSigned, Pending, Resumed};
        let Some(kind) = entry.happening() else { return true };
        let Some(id) = entry.request else { return false };
        let (stage, last) =
            self.0.get(&id).map_or((None, None), |&(stage, last)| (Some(stage), last));
        let next = match (stage, kind) {
            (Some(Excused), _) => return true,
            (None, Happening::Asked) => Pending,
            (Some(Pending | JustSigned), Happening::Signed) => JustSigned,
            (Some(Pending | JustSigned), Happening::Escalated | Happening::Voided) => Pending,
            (Some(Pending | JustSigned), Happening::Rejected) => Ended,
            (Some(JustSigned), Happening::Approved) | (Some(Resumed), Happening::Returned) => {
                Approved
            }
            // That ends an approval, and its cancellation follows.
            (Some(Approved), Happening::Voided) => Pending,
            (Some(Approved), Happening::Resumed) => Resumed,
            (Some(Pending | JustSigned | Approved), Happening::Cancelled | Happening::Expired) => {
                Ended
            }
            _ => return false,
        };
        // An entry of version 1 names no predecessor, and is named by none.
        let own = (entry.v > 1).then(|| mark(&digest(&[text]))).flatten();
        self.0.insert(id, (next, own));
        entry.previous.as_deref().and_then(mark) == last
    }

    pub(super) fn excuse(&mut self, request: Option<RequestId>) {
        self.0.extend(request.map(|id| (id, (Stage::Excused, None))));
    }
}

fn mark(digest: &str) -> Option<Mark> {
    digest.as_bytes().first_chunk().copied()
}
