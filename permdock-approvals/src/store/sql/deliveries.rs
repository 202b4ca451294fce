//! The outbox.

use super::database::{Change, Database};
use super::driver::{Argument, Statement, integer, text};
use crate::store::{Backlog, Delivery, Fate, Round, StoreError};

/// The deliveries that the notifier `$1` may take at the time `$2`, up to `$3` of them.
const DUE: &str = "SELECT sequence FROM permdock_deliveries AS own WHERE notifier = $1 AND due_at <= $2
    AND NOT EXISTS (SELECT 1 FROM permdock_deliveries AS earlier WHERE earlier.request = own.request
        AND earlier.notifier = $1 AND earlier.sequence < own.sequence AND earlier.due_at IS NOT NULL)
    ORDER BY due_at, sequence LIMIT $3";
const DELETE: &str = "DELETE FROM permdock_deliveries WHERE sequence = $1";
const RESCHEDULE: &str =
    "UPDATE permdock_deliveries SET due_at = $2, failures = failures + $3 WHERE sequence = $1";
/// Those behind a failed one cannot be taken before it, so no search need look at them until then.
const POSTPONE_LATER: &str = "UPDATE permdock_deliveries SET due_at = $2 WHERE due_at IS NOT NULL AND sequence > $1
    AND (request, notifier) = (SELECT request, notifier FROM permdock_deliveries WHERE sequence = $1)";
const BACKLOG: &str = "SELECT (SELECT COUNT(*) FROM permdock_journal), COUNT(due_at), COUNT(*) - COUNT(due_at) FROM permdock_deliveries";

impl Database {
    pub(super) async fn subscribe(&self, notifier: &str, until: i64) -> Result<(), StoreError> {
        let sql = "INSERT INTO permdock_notifiers (name, lapses_at) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET lapses_at = $2";
        let statements = [Statement(sql, &[text(notifier), integer(until)])];
        self.change(Change::of(notifier, &statements)).await.map(drop)
    }

    pub(super) async fn deliver(&self, round: Round<'_>) -> Result<Vec<Delivery>, StoreError> {
        let Round { notifier, fates, limit, now, until } = round;
        let due = [text(notifier), integer(now), integer(limit), integer(until)];
        // Most rounds find nothing, and a read takes no lock.
        if fates.is_empty() && self.read(Statement(DUE, &due[..3])).await?.is_empty() {
            return Ok(Vec::new());
        }
        let settling: Vec<_> = fates.iter().flat_map(|&(at, fate)| settling(at, fate)).collect();
        let take = format!(
            "WITH due AS MATERIALIZED ({DUE} {}) UPDATE permdock_deliveries SET due_at = $4
            WHERE sequence IN (SELECT sequence FROM due) RETURNING sequence, entry, document, failures",
            self.dialect.skip_locked
        );
        let statements = settling.iter().map(|(sql, arguments)| Statement(sql, arguments));
        let statements: Vec<_> = statements.chain([Statement(&take, &due)]).collect();
        let rows = self.change(Change::of(notifier, &statements)).await?;
        let taken = rows.iter().map(|row| {
            Ok(Delivery {
                sequence: row.required(0)?,
                entry: row.text_or_empty(1),
                document: row.text_or_empty(2),
                failures: row.integer(3).and_then(|it| it.try_into().ok()).unwrap_or(0),
            })
        });
        taken.collect()
    }

    pub(super) async fn redeliver(&self) -> Result<u64, StoreError> {
        let sql = "UPDATE permdock_deliveries SET due_at = 0, failures = 0 WHERE due_at IS NULL RETURNING sequence";
        Ok(self.change(Change::of("given up", &[Statement(sql, &[])])).await?.len() as u64)
    }

    pub(super) async fn discard_deliveries(&self, by: i64, now: i64) -> Result<(), StoreError> {
        let sql = "DELETE FROM permdock_deliveries WHERE created_at <= $1
            AND (due_at IS NULL OR notifier NOT IN (SELECT name FROM permdock_notifiers WHERE lapses_at > $2))";
        let statements = [Statement(sql, &[integer(by), integer(now)])];
        self.change(Change::of("given up", &statements)).await.map(drop)
    }

    pub(super) async fn backlog(&self) -> Result<Backlog, StoreError> {
        let rows = self.read(Statement(BACKLOG, &[])).await?;
        let count =
            |column| rows.first().map_or(Ok(0), |row| row.required(column)).map(i64::unsigned_abs);
        Ok(Backlog { unsealed: count(0)?, undelivered: count(1)?, given_up: count(2)? })
    }
}

fn settling(sequence: i64, fate: Fate) -> Vec<(&'static str, Vec<Argument<'static>>)> {
    let sequence = integer(sequence);
    let reschedule = |due_at, failures: i64| {
        (RESCHEDULE, vec![sequence, Argument::Integer(due_at), integer(failures)])
    };
    match fate {
        Fate::Delivered => vec![(DELETE, vec![sequence])],
        Fate::Held(until) => vec![reschedule(Some(until), 0)],
        Fate::Failed(due_at) => {
            vec![reschedule(Some(due_at), 1), (POSTPONE_LATER, vec![sequence, integer(due_at)])]
        }
        Fate::GivenUp => vec![reschedule(None, 1)],
    }
}
