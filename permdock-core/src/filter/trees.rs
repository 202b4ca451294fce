//! The translated conditions of a permission's tables.

use crate::table::vocabulary::{Permission, TreeOf};

/// The trees of a permission and of its resource's wildcard, at the positions of their rules.
pub struct Trees<P: Permission> {
    /// Those of the permission's own rules.
    pub own: &'static [TreeOf<P>],
    /// Those of the wildcard's rules.
    pub wildcard: &'static [TreeOf<P::Resource>],
    /// The positions of the relations whose SQL the app gives, in the order given.
    pub related: &'static [u16],
}
