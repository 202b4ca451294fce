//! Learns about the app's types from how serde treats them, which serde does not promise to keep.
//! It uses no other folder.

pub(crate) mod deserialized;
pub(crate) mod find_field;
pub(crate) mod layout;
pub(crate) mod rename_all;
pub(crate) mod serialized;
