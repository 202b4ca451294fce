//! The one path of an enforced call. It knows no transport, and may use every folder but `http`.
//!
//! An app does not need this module. It is for the [adapters](crate::http), and may change in any
//! release.
//!
//! ```text
//! subject → refuse who could never be allowed → body → row → facts → decide, once
//!         → the handler's other extractors → spend → handler, to its end
//! ```
//!
//! | Steps | File |
//! |---|---|
//! | Subject, then body and row from a [`Source`] | `gather.rs` |
//! | Facts, the decision and the token | `decide.rs` |
//! | Spending | `due.rs` |
//! | The handler | `run.rs`, `finish.rs` |
//!
//! A caller that already holds the subject, the row and the input joins at the second, through
//! `enforce.rs`.

mod announce;
mod approval;
mod arrival;
mod claim;
mod clearance;
mod decide;
mod due;
mod enforce;
mod finish;
mod gather;
mod load;
mod loader;
mod run;
mod waiting;

pub use self::arrival::{Arrival, Envelope, Extras, Imposed, Presented};
pub use self::claim::Claim;
pub use self::clearance::Clearance;
pub use self::finish::{Commitment, Detach, Finishing, on_any_thread, on_this_thread};
pub use self::gather::{Source, authenticate, check, could_use, grant_outright};
pub use self::load::Load;
pub use self::loader::{Fetch, Loader, Provide};
pub use self::run::{Authorized, Checked, may_spend};
pub use self::waiting::aside;
