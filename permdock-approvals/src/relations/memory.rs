//! A relation source in memory.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, PoisonError, RwLock};

use async_trait::async_trait;
use permdock_core::Identity;

use super::source::{Holder, Lookup, RelationSource};
use crate::error::BoxError;

/// Keeps relations in this process, for tests and small apps. Clones share them.
///
/// It knows neither tenants nor issuers, so ids must be unique across them.
#[derive(Clone, Debug, Default)]
pub struct MemoryRelations(Arc<RwLock<HashMap<[String; 3], Holders>>>);

#[derive(Debug, Default)]
struct Holders {
    ids: BTreeSet<String>,
    others: BTreeSet<Holder>,
}

impl MemoryRelations {
    /// No relations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives `holder` the relation or link `name` on a row.
    pub fn insert(&self, resource: &str, id: impl ToString, name: &str, holder: Holder) {
        self.change(
            [resource.to_owned(), id.to_string(), name.to_owned()],
            |holders| match holder {
                Holder::Id(id) => _ = holders.ids.insert(id),
                other => _ = holders.others.insert(other),
            },
        );
    }

    /// Takes it away again.
    pub fn remove(&self, resource: &str, id: impl ToString, name: &str, holder: &Holder) {
        self.change(
            [resource.to_owned(), id.to_string(), name.to_owned()],
            |holders| match holder {
                Holder::Id(id) => _ = holders.ids.remove(id),
                other => _ = holders.others.remove(other),
            },
        );
    }

    fn change(&self, key: [String; 3], change: impl FnOnce(&mut Holders)) {
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let mut holders = all.remove(&key).unwrap_or_default();
        change(&mut holders);
        if !holders.ids.is_empty() || !holders.others.is_empty() {
            all.insert(key, holders);
        }
    }
}

#[async_trait]
impl RelationSource for MemoryRelations {
    async fn holders(
        &self,
        principal: &Identity,
        lookups: &[Lookup],
    ) -> Result<Vec<Vec<Holder>>, BoxError> {
        let all = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let answer = |lookup: &Lookup| {
            let holders =
                all.get(&[lookup.resource, &lookup.id, lookup.name].map(str::to_owned))?;
            let ids: Vec<&String> = match lookup.is_link {
                true => holders.ids.iter().collect(),
                false => holders.ids.get(&principal.id).into_iter().collect(),
            };
            Some(ids.into_iter().map(Holder::id).chain(holders.others.iter().cloned()).collect())
        };
        Ok(lookups.iter().map(|lookup| answer(lookup).unwrap_or_default()).collect())
    }
}
