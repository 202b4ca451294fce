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
//! | Facts, the decision and the token | `decide.rs`, or for several rows `jointly.rs` |
//! | Spending | `due.rs` |
//! | The handler | `run.rs`, `spend.rs`, `finish.rs` |
//!
//! A caller that already holds the subject, the row and the input joins at the second, through
//! `enforce.rs`. A call that is only observed stops after the decision, in `observe.rs`.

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
mod jointly;
mod key;
mod load;
mod loader;
mod observe;
mod run;
mod spend;
mod waiting;

pub use self::arrival::{Arrival, Envelope, Extras, Imposed, Presented};
pub use self::claim::{Claim, ClaimAll};
pub use self::clearance::Clearance;
pub(crate) use self::due::Due;
pub use self::finish::{Commitment, Detach, Finishing, on_any_thread, on_this_thread};
pub use self::gather::{Source, authenticate, check, could_use, grant_outright};
pub(crate) use self::gather::{refuse_hopeless, unit};
pub use self::jointly::MAX_CHECKS;
pub use self::key::{Address, InTenant, Parameters, Params, RowKey, tenant_of};
pub use self::load::{Load, LoadMany};
pub use self::loader::{Fetch, Loader, Provide, Provided};
pub use self::observe::{Observed, Watching};
pub use self::run::{Checked, may_spend};
pub use self::spend::{Authorized, Grants};
pub use self::waiting::aside;
