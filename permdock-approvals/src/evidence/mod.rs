//! Evidence that an auditor can verify.
//!
//! Every change of a request is written to a journal in the transaction that makes the change, and
//! is then sealed into its tenant's hash chain. [`export`] writes the chains as JSON Lines, and
//! [`verify`] checks such a file. With the feature `signing` and a key, requests, entries and heads
//! are signed, and verdicts come as receipts.
//!
//! It may use `events`, `request` and `store`.

mod elevated;
mod entry;
mod export;
mod first_release;
#[cfg(feature = "signing")]
mod keys;
mod life_cycle;
mod lines;
mod seal;
mod verifier;
mod verify;
pub(crate) mod witness;

pub(crate) use self::elevated::Elevated;
pub(crate) use self::entry::{Entry, entries, receipt};
#[cfg(feature = "signing")]
pub use self::export::export_sealed;
pub use self::export::{ExportError, export};
pub(crate) use self::first_release::Search;
#[cfg(feature = "signing")]
pub use self::keys::{InvalidKey, PublicKey, SigningKey};
pub use self::lines::Totals;
pub(crate) use self::seal::Stretch;
pub use self::verifier::Verifier;
pub use self::verify::{Baseline, Flaw, Verified, VerifyError, verify, verify_since};
pub use crate::store::chain::{Append, Head, Link};
