//! A resource's relations and links, as the vocabulary declares them.

#[derive(Clone, Copy, Debug)]
pub struct Graph {
    pub relations: &'static [RelationInfo],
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

#[derive(Debug)]
pub struct RelationInfo {
    pub name: &'static str,
    /// The positions of this relation and of all on the same row that confer it.
    pub includes: &'static [u16],
    /// Whether the source has holders under this name.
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

#[derive(Debug)]
pub struct LinkInfo {
    pub name: &'static str,
    /// The name of the resource that it leads to.
    pub target: &'static str,
    /// Whether a field of the row holds the id.
    pub field: bool,
}
