//! Evidence that an auditor can verify.
//!
//! Every change of a request is appended to its tenant's hash chain, in the transaction that makes
//! the change. [`export`] writes the chains as JSON Lines, and [`verify`] checks such a file. With
//! the feature `signing` and a key, each chain's head is signed and verdicts come as receipts.
//!
//! It may use `events`, `request` and `store`.

mod elevated;
mod entry;
mod export;
#[cfg(feature = "signing")]
mod keys;
mod lines;
mod verifier;
mod verify;

pub(crate) use self::elevated::Elevated;
pub(crate) use self::entry::{entries, receipt};
#[cfg(feature = "signing")]
pub use self::export::export_sealed;
pub use self::export::{ExportError, export};
#[cfg(feature = "signing")]
pub use self::keys::{InvalidKey, PublicKey, SigningKey};
pub use self::lines::Totals;
pub use self::verifier::Verifier;
pub use self::verify::{Flaw, Verified, VerifyError, verify};
pub(crate) use crate::store::chain::Signer;
pub use crate::store::chain::{Append, Head, Link};
