//! The trait through which the app supplies relations.

use std::fmt;
use std::hash::{Hash, Hasher};

use async_trait::async_trait;
use permdock_core::Identity;
use permdock_core::engine::{Relation, ResourceInfo, Target};

use crate::error::BoxError;

/// One question to a [`RelationSource`], in wire names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Lookup {
    /// The resource, such as `folder`.
    pub resource: &'static str,
    /// Its row's id.
    pub id: String,
    /// The relation or link, such as `viewer` or `parent`.
    pub name: &'static str,
    /// Whether it asks where a link leads, rather than who has a relation.
    pub is_link: bool,
    /// Carried here so that it also reaches a `MemoryRelations` inside a source of the app's.
    pub(super) vocabulary: Vocabulary,
}

/// The resources of the policy that asks. It plays no part in comparing lookups.
#[derive(Clone, Copy)]
pub struct Vocabulary(pub(super) &'static [ResourceInfo]);

impl Vocabulary {
    /// Whether a lookup can have these names.
    pub(super) fn stores(self, resource: &str, name: &str) -> bool {
        self.0.iter().filter(|known| known.name == resource).any(
            |ResourceInfo { graph, .. }| {
                graph.links.iter().any(|link| link.name == name)
                    || graph
                        .relations
                        .iter()
                        .any(|one| one.name == name && (one.stored || one.field))
            },
        )
    }
}

impl PartialEq for Vocabulary {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Vocabulary {}

impl Hash for Vocabulary {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl fmt::Debug for Vocabulary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vocabulary").finish_non_exhaustive()
    }
}

/// One answer to a [`Lookup`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    /// The principal with this id, or for a link, the row with it.
    Id(String),
    /// Whoever has a relation to another row, such as the members of a team.
    Group {
        /// That row's resource.
        resource: String,
        /// Its id.
        id: String,
        /// The relation to it.
        relation: String,
    },
    /// Every principal. An allow still stops at the tenant's border.
    Everyone,
}

impl Holder {
    /// [`Holder::Id`].
    pub fn id(id: impl ToString) -> Self {
        Self::Id(id.to_string())
    }

    /// [`Holder::Group`].
    pub fn group(
        resource: impl Into<String>,
        id: impl ToString,
        relation: impl Into<String>,
    ) -> Self {
        Self::Group { resource: resource.into(), id: id.to_string(), relation: relation.into() }
    }

    /// [`Holder::Group`], with names that the compiler checks: `Holder::related(team::Member, 7)`.
    pub fn related<R: Relation>(_relation: R, id: impl ToString) -> Self {
        Self::group(R::Resource::RESOURCE, id, R::REF.name)
    }
}

/// Where stored relations and links are read from.
///
/// It is also asked for a relation or a link that is a field of a row which is not at hand, as
/// when a link leads to that row. [`answers_field`](Self::answers_field) says which it answers.
#[async_trait]
pub trait RelationSource: Send + Sync + 'static {
    /// The direct holders for each lookup, in the same order. There are at most 500 lookups.
    ///
    /// Unless a lookup is for a link, leave out every [`Holder::Id`] but `principal`'s own, so that
    /// a large group costs no more than a small one. If ids are unique only within a tenant or an
    /// issuer, filter by `principal`'s. An error refuses the call as an outage.
    async fn holders(
        &self,
        principal: &Identity,
        lookups: &[Lookup],
    ) -> Result<Vec<Vec<Holder>>, BoxError>;

    /// Whether [`holders`](Self::holders) also answers this relation or link, which is a field of
    /// the resource's rows, as `parent: folder = row.parent` is. By default, it answers none.
    ///
    /// If a `deny` or an `ask` depends on one that it does not answer, the handle's `build()` fails.
    fn answers_field(&self, _resource: &str, _name: &str) -> bool {
        false
    }

    /// Lets the sources of this crate find their own mistakes at start-up.
    #[doc(hidden)]
    fn check(&self, _vocabulary: Vocabulary) -> Result<(), BoxError> {
        Ok(())
    }
}
