//! Everything that depends on how serde is implemented, beyond what it documents.
//! It uses no other folder.
//!
//! The app's structs carry no derive of ours, so their `Serialize` and `Deserialize` are the only
//! way to look into them. `tests.rs` pins each assumption, and fails if a release of serde breaks
//! it.
//!
//! | File | Assumes that |
//! |---|---|
//! | `layout` | A derived `Serialize` passes a reference to the field itself |
//! | `serialized`, `find_field` | It reports a skipped field, and writes a flattened struct as a map |
//! | `deserialized` | A derived `Deserialize` lists its aliases, and reads a key as an enum of fields |
//! | `rename_all` | A field's name can be recased only in the known ways |
//! | `type_names` | Sets, options, field names and raw JSON arrive as types with certain names |

mod deserialized;
mod find_field;
mod layout;
mod rename_all;
mod serialized;
#[cfg(test)]
mod tests;
mod type_names;

pub use self::deserialized::{Input, NotReadable, Reader};
pub use self::find_field::Path;
pub(crate) use self::find_field::each_value;
pub use self::layout::{Layout, NotWritten, Owner};
pub(crate) use self::rename_all::is_spelling;
pub(crate) use self::serialized::{Member, State};
pub(crate) use self::type_names::{is_embedded_json, is_hash_set};
