//! One spelling for each JSON value: sorted keys, no spaces, and numbers exactly as written.
//! It may use `serde_internals`.

mod text;
mod value;

use std::fmt::Display;

use serde::Serialize;

pub use self::text::canonical_text;

/// A value that cannot be written as canonical JSON, so no approval can be bound to it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unbindable(String);

impl Unbindable {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }
}

impl serde::ser::Error for Unbindable {
    fn custom<T: Display>(cause: T) -> Self {
        Self::new(cause)
    }
}

/// A value that can be written as canonical JSON. It is `Serialize`, made usable through `dyn`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be shown to approvers",
    label = "a shown field must implement `serde::Serialize`"
)]
pub trait Bindable {
    /// Appends the value's canonical JSON to `out`.
    fn write_canonical(&self, out: &mut Vec<u8>) -> Result<(), Unbindable>;

    /// For a const that a condition names, its path. Empty for any other value.
    fn name(&self) -> &str {
        ""
    }
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + ?Sized> Bindable for T {
    fn write_canonical(&self, out: &mut Vec<u8>) -> Result<(), Unbindable> {
        self.serialize(value::Canonical(out))
    }
}

fn repeated_key(key: &[u8]) -> Unbindable {
    Unbindable::new(format_args!("the key {:.80} is repeated", String::from_utf8_lossy(key)))
}

fn write_scalar(out: &mut Vec<u8>, scalar: &(impl Serialize + ?Sized)) -> Result<(), Unbindable> {
    serde_json::to_writer(out, scalar).map_err(Unbindable::new)
}
