//! What changed between two catalogs.
//!
//! Each comparison asks one question: what might this side permit that the other does not? Asked
//! of the new catalog, the answers are widenings; asked of the old one, narrowings. Whatever is not
//! shown to be permitted by both is an answer, so doubt counts as widening.

mod approval;
mod grants;
mod hierarchy;
mod pair;
mod permission;
mod restrictions;
mod roles;
mod routes;
mod table;
mod vocabulary;

use std::collections::BTreeMap;

use permdock_core::catalog::Catalog;
use serde::Serialize;

pub(super) use self::hierarchy::Hierarchy;
use super::entry::Entry;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    Widened,
    Uncompared,
    Narrowed,
    Neutral,
}

/// The kind of each change, by its subject and its message.
#[derive(Default)]
pub(super) struct Changes(BTreeMap<(String, String), Kind>);

pub(super) fn changes(old: &Catalog, new: &Catalog) -> Changes {
    let mut changes = Changes::default();
    roles::compare(old, new, &mut changes);
    vocabulary::compare(old, new, &mut changes);
    permission::compare(old, new, &mut changes);
    routes::compare(&old.routes, &new.routes, &mut changes);
    changes
}

impl Changes {
    pub(super) fn widen(&self) -> bool {
        self.0.values().any(|kind| matches!(kind, Kind::Widened | Kind::Uncompared))
    }

    pub(super) fn entries(&self) -> Vec<Entry<Kind>> {
        let entry = |((subject, message), &kind): (&(String, String), _)| Entry {
            kind,
            subject: subject.clone(),
            message: message.clone(),
        };
        let mut entries: Vec<_> = self.0.iter().map(entry).collect();
        entries.sort();
        entries
    }

    /// Records a change. If it was already found as another kind, such as both widening and
    /// narrowing, it is marked as uncompared.
    fn add(&mut self, kind: Kind, subject: &str, message: impl Into<String>) {
        let known = self.0.entry((subject.to_owned(), message.into())).or_insert(kind);
        if *known != kind {
            *known = Kind::Uncompared;
        }
    }
}

/// Which catalog is being searched for what it alone permits.
#[derive(Clone, Copy, PartialEq)]
enum Looser {
    New,
    Old,
}

impl Looser {
    const EACH: [Self; 2] = [Self::New, Self::Old];

    fn kind(self) -> Kind {
        self.pick(Kind::Widened, Kind::Narrowed)
    }

    fn pick<T>(self, if_new: T, if_old: T) -> T {
        if self == Self::New { if_new } else { if_old }
    }

    /// Orders an (old, new) pair as (stricter, looser). Applied again, it restores the order.
    fn order<T>(self, first: T, second: T) -> (T, T) {
        if self == Self::New { (first, second) } else { (second, first) }
    }

    fn goes(self, what: &str, strict: String, loose: String) -> String {
        let (old, new) = self.order(strict, loose);
        format!("{what} goes from {old} to {new}")
    }
}
