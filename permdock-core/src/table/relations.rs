//! A resource's relations and links, as the vocabulary declares them.

/// The relations and links of one resource.
#[derive(Clone, Copy, Debug)]
pub struct Graph {
    /// In the order of declaration, which positions refer to.
    pub relations: &'static [RelationInfo],
    /// In the order of declaration, which positions refer to.
    pub links: &'static [LinkInfo],
}

impl Graph {
    /// The relation of this name, and all on the same row that confer it.
    pub fn included(self, name: &str) -> impl Iterator<Item = &'static RelationInfo> + use<> {
        let own = self.relations.iter().find(|relation| relation.name == name);
        let positions = own.into_iter().flat_map(|relation| relation.includes);
        positions.filter_map(move |&position| self.relations.get(usize::from(position)))
    }
}

/// One declared relation, with the ways to hold it.
#[derive(Debug)]
pub struct RelationInfo {
    /// The wire name.
    pub name: &'static str,
    /// The positions of this relation and of all on the same row that confer it.
    pub includes: &'static [u16],
    /// Whether the relation source stores holders under this name.
    pub stored: bool,
    /// Whether a field of the row names a holder.
    pub field: bool,
    /// A link's position, and the relation to hold on the row at its other end.
    pub through: &'static [(u16, &'static str)],
}

impl RelationInfo {
    /// Whether the source can confer this very relation, leaving aside those that it includes.
    pub const fn is_sourced(&self) -> bool {
        self.stored || !self.through.is_empty()
    }
}

/// One declared link, from a row to a row of some resource.
#[derive(Debug)]
pub struct LinkInfo {
    /// The wire name.
    pub name: &'static str,
    /// The name of the resource that it leads to.
    pub target: &'static str,
    /// Whether a field of the row holds the id.
    pub field: bool,
}
