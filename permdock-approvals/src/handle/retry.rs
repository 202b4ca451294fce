//! Starts a change again when someone else's write got in first.

use super::ledger::contended;
use crate::error::Outage;

/// A conditional write fails only when another succeeded, so a working store never comes near this.
const MAX_TRIES: usize = 1_000;

/// Repeats `attempt` while it returns `None`, which means that its conditional write lost a race.
///
/// An attempt must read the request afresh, or it would lose again.
pub(super) async fn retry_on_conflict<T, E, F>(mut attempt: impl FnMut() -> F) -> Result<T, E>
where
    E: From<Outage>,
    F: Future<Output = Result<Option<T>, E>>,
{
    for _ in 0..MAX_TRIES {
        if let Some(done) = attempt().await? {
            return Ok(done);
        }
    }
    Err(contended().into())
}
