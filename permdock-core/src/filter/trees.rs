//! The translated conditions of a permission's tables.

use crate::vocabulary::{CodeOf, Permission, Relation, Target, TreeOf};

/// The trees of a permission and of its resource's wildcard, at the positions of their rules.
pub struct Trees<P: Permission> {
    pub own: &'static [TreeOf<P>],
    pub wildcard: &'static [TreeOf<P::Resource>],
    /// The positions of the relations whose SQL the app gives, in the order given.
    pub related: &'static [u16],
}

/// Where a relation stands among those of the permission's resource.
pub const fn position_of<P: Permission, R: Relation<Resource = P::Resource>>(_relation: &R) -> u16 {
    R::REF.position
}

/// Fails silently where a table's code has an error, so that its trees do not repeat that error.
pub const fn compiles<T: Target>(_code: &[CodeOf<T>]) -> bool {
    true
}
