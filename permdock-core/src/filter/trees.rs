//! The translated conditions of a permission's tables.

use crate::vocabulary::{CodeOf, Permission, Target, TreeOf};

/// The trees of a permission and of its resource's wildcard, at the positions of their rules.
pub struct Trees<P: Permission> {
    pub own: &'static [TreeOf<P>],
    pub wildcard: &'static [TreeOf<P::Resource>],
}

/// Fails silently where a table's code has an error, so that its trees do not repeat that error.
pub const fn compiles<T: Target>(_code: &[CodeOf<T>]) -> bool {
    true
}
