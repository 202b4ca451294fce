//! Recognises what serde's data model has no word for, by the name of a type.
//!
//! The types that a serializer sees need not be `'static`, so `TypeId` cannot be used.

use std::any::type_name;

/// Whether the collection that was passed to `collect_seq` is a `HashSet`, whose order is random.
pub(crate) fn is_hash_set<T>() -> bool {
    let outermost = type_name::<T>().split(['<', '[', '(']).next();
    outermost.is_some_and(|name| name.ends_with("::HashSet"))
}

/// Whether a struct of this name is `serde_json`'s wrapper for a `RawValue` or for a number of
/// arbitrary precision. Its one field holds the JSON text.
#[inline]
pub(crate) fn is_embedded_json(struct_name: &str) -> bool {
    struct_name.starts_with("$serde_json::private::")
}

/// Whether a member is an `Option` itself, as opposed to a type that serialises like one.
pub(super) fn is_option<T: ?Sized>() -> bool {
    let outermost = |name: &'static str| name.split('<').next();
    outermost(type_name::<T>()) == outermost(type_name::<Option<()>>())
}

/// Whether a map's key names a field of a struct. A derived `Serialize` passes such a name as a
/// `str`, and a real map passes its own key type.
pub(super) fn is_field_key<T: ?Sized>() -> bool {
    type_name::<T>() == type_name::<str>()
}
