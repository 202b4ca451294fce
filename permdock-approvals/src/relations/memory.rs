//! A relation source in memory.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use async_trait::async_trait;
use permdock_core::Identity;
use permdock_core::engine::{Relation, Target};

use super::source::{Holder, Lookup, RelationSource, Vocabulary};
use crate::error::BoxError;

/// Keeps relations in this process, for tests and small apps. Clones share them.
///
/// It serves one policy, and knows neither tenants nor issuers, so ids must be unique across them.
#[derive(Clone, Debug, Default)]
pub struct MemoryRelations(Arc<RwLock<Tuples>>);

/// A resource, a row's id, and a relation or link.
type Key = [String; 3];

#[derive(Debug, Default)]
struct Tuples {
    holders: HashMap<Key, Holders>,
    /// For each resource, the names that it has been given or told of.
    names: HashMap<String, HashSet<String>>,
    /// Known once a handle has been built on it, or has asked it something.
    vocabulary: Option<Vocabulary>,
    /// What was inserted or removed under a name that no lookup reads.
    strays: BTreeSet<Key>,
}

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

    /// Says that you will also [`insert`](Self::insert) this relation or link, which is a field of
    /// the resource's rows, for every row. See [`RelationSource::answers_field`].
    #[must_use]
    pub fn with_field(self, resource: &str, name: &str) -> Self {
        self.write().note(resource, name);
        self
    }

    /// Gives `holder` a relation to a row, as in `relate(doc::Viewer, 7, Holder::id("ann"))`.
    pub fn relate<R: Relation>(&self, _relation: R, id: impl ToString, holder: Holder) {
        self.insert(R::Resource::RESOURCE, id, R::REF.name, holder);
    }

    /// Takes it away again.
    pub fn unrelate<R: Relation>(&self, _relation: R, id: impl ToString, holder: &Holder) {
        self.remove(R::Resource::RESOURCE, id, R::REF.name, holder);
    }

    /// Gives `holder` the relation or link with the wire name `name` on a row.
    ///
    /// A name that the vocabulary does not store makes the handle's `build()` fail. After that, it
    /// makes every lookup of that id an outage until the entry is removed.
    pub fn insert(&self, resource: &str, id: impl ToString, name: &str, holder: Holder) {
        let mut tuples = self.write();
        tuples.note(resource, name);
        tuples.change(
            [resource.to_owned(), id.to_string(), name.to_owned()],
            |holders| match holder {
                Holder::Id(id) => holders.ids.insert(id),
                other => holders.others.insert(other),
            },
        );
    }

    /// Takes it away again. A wrong name that was never inserted is an error as in
    /// [`insert`](Self::insert), since what it was meant to revoke still stands.
    pub fn remove(&self, resource: &str, id: impl ToString, name: &str, holder: &Holder) {
        self.write().change([resource.to_owned(), id.to_string(), name.to_owned()], |holders| {
            match holder {
                Holder::Id(id) => holders.ids.remove(id),
                other => holders.others.remove(other),
            }
        });
    }

    fn read(&self) -> RwLockReadGuard<'_, Tuples> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Tuples> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The tuples, once their names have been checked against the vocabulary.
    fn checked(&self, vocabulary: Vocabulary) -> RwLockReadGuard<'_, Tuples> {
        let tuples = self.read();
        if tuples.vocabulary.is_some() {
            return tuples;
        }
        drop(tuples);
        self.write().learn(vocabulary);
        self.read()
    }
}

impl Holders {
    fn is_empty(&self) -> bool {
        self.ids.is_empty() && self.others.is_empty()
    }
}

impl Tuples {
    fn has_name(&self, resource: &str, name: &str) -> bool {
        self.names.get(resource).is_some_and(|names| names.contains(name))
    }

    fn note(&mut self, resource: &str, name: &str) {
        if !self.has_name(resource, name) {
            self.names.entry(resource.to_owned()).or_default().insert(name.to_owned());
        }
    }

    /// `change` says whether it changed anything.
    fn change(&mut self, key: Key, change: impl FnOnce(&mut Holders) -> bool) {
        let mut holders = self.holders.remove(&key).unwrap_or_default();
        let undone = change(&mut holders) && holders.is_empty();
        if undone {
            self.strays.remove(&key);
            return;
        }
        if self.vocabulary.is_some_and(|vocabulary| !vocabulary.stores(&key[0], &key[2])) {
            self.strays.insert(key.clone());
        }
        // Until its name can be checked, a removal that found nothing leaves an empty entry.
        if !holders.is_empty() || self.vocabulary.is_none() {
            self.holders.insert(key, holders);
        }
    }

    fn learn(&mut self, vocabulary: Vocabulary) {
        let strays = self.holders.keys().filter(|key| !vocabulary.stores(&key[0], &key[2]));
        self.strays.extend(strays.cloned());
        self.holders.retain(|_, holders| !holders.is_empty());
        self.vocabulary = Some(vocabulary);
    }
}

fn stray([resource, id, name]: &Key) -> BoxError {
    format!(
        "`MemoryRelations` was given {name:?} of {resource:?} for the row {id:?}, and the \
         vocabulary stores no such relation or link: correct the name, or let the compiler check \
         it, as in `relate(doc::Viewer, id, holder)`"
    )
    .into()
}

#[async_trait]
impl RelationSource for MemoryRelations {
    async fn holders(
        &self,
        principal: &Identity,
        lookups: &[Lookup],
    ) -> Result<Vec<Vec<Holder>>, BoxError> {
        let Some(first) = lookups.first() else {
            return Ok(Vec::new());
        };
        let tuples = self.checked(first.vocabulary);
        // By id alone, because the resource may be the part that is misspelt.
        let is_asked = |key: &&Key| lookups.iter().any(|lookup| lookup.id == key[1]);
        if let Some(key) = tuples.strays.iter().find(is_asked) {
            return Err(stray(key));
        }
        let answer = |lookup: &Lookup| {
            let holders = tuples
                .holders
                .get(&[lookup.resource, &lookup.id, lookup.name].map(str::to_owned))?;
            let ids: Vec<&String> = match lookup.is_link {
                true => holders.ids.iter().collect(),
                false => holders.ids.get(&principal.id).into_iter().collect(),
            };
            Some(ids.into_iter().map(Holder::id).chain(holders.others.iter().cloned()).collect())
        };
        Ok(lookups.iter().map(|lookup| answer(lookup).unwrap_or_default()).collect())
    }

    fn answers_field(&self, resource: &str, name: &str) -> bool {
        self.read().has_name(resource, name)
    }

    fn check(&self, vocabulary: Vocabulary) -> Result<(), BoxError> {
        self.checked(vocabulary).strays.first().map_or(Ok(()), |key| Err(stray(key)))
    }
}
