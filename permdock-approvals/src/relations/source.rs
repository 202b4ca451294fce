//! The trait through which the app supplies relations.

use async_trait::async_trait;
use permdock_core::Identity;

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
}

/// Where stored relations and links are read from.
///
/// It is also asked for a relation or a link that is a field of a row which is not at hand, as
/// when a link leads to that row.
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
}
