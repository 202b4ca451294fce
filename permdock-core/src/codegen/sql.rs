//! What the generated trees of conditions, and `sql_filter!`, call.

pub use super::checks::filter::require_translation;
pub use crate::condition::sql::formula::Search;
pub use crate::condition::sql::leaf::leaf;
pub use crate::condition::sql::tree::{Columns, Tree};
use crate::condition::sql::type_probe::{IdColumn, Spelled};
pub use crate::condition::sql::type_probe::{infer, matched};
pub use crate::filter::trees::Trees;
use crate::table::row_id::split_id;
pub use crate::table::vocabulary::TreeOf;
use crate::table::vocabulary::{CodeOf, Permission, Relation, Target};

/// Where a relation stands among those of the permission's resource.
pub const fn position_of<P: Permission, R: Relation<Resource = P::Resource>>(_relation: &R) -> u16 {
    R::REF.position
}

/// Makes a table's trees depend on its code. If the code has an error, the compiler then skips the
/// trees instead of reporting it again.
pub const fn compiles<T: Target>(_code: &[CodeOf<T>]) -> bool {
    true
}

/// Selects the rows whose id, which has several columns, is one of `texts`.
pub fn composite(texts: &[&str], columns: &[IdColumn<'_>]) -> Spelled {
    Spelled::by_parts(&Vec::from_iter(texts.iter().filter_map(|text| split_id(text))), columns)
}
