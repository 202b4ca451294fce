//! The statements of a write, joined so that they share a round trip.

use std::time::Duration;

use super::database::{Change, Database};
use super::driver::{Argument, Connection, Rows, Statement, integer, text};
use super::{Dialect, tenant_column};
use crate::store::{StoreError, Write, Written};

/// How many parameters every write has.
const FIXED: usize = 18;

// Each of these answers with its name and a number. They share one list of parameters.
const CREATE: &str = "INSERT INTO permdock_requests (id, revision, status, expires_at, due_at, document, token, generation, tenant, requester, row_key, ended_at)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $16) ON CONFLICT (token, generation) DO NOTHING
    RETURNING 'put', revision";
const UPDATE: &str = "UPDATE permdock_requests SET revision = $2, status = $3, expires_at = $4, due_at = $5, document = $6, row_key = $11, ended_at = $16
    WHERE id = $1 AND revision = $2 - 1 RETURNING 'put', revision";
const ON_CHARGE: &str = "ON CONFLICT (name) DO UPDATE SET
    used = CASE WHEN old.resets_at < excluded.resets_at THEN 0 ELSE old.used END + excluded.used,
    resets_at = CASE WHEN old.resets_at < excluded.resets_at THEN excluded.resets_at ELSE old.resets_at END
    RETURNING 'used ' || name, used";

impl Database {
    pub(super) async fn write(&self, write: Write<'_>) -> Result<Written, StoreError> {
        let Some(sql) = sql(self.dialect, &write, None) else { return Ok(Written::Done(None)) };
        let texts = Texts::of(&write);
        let record = write.put.map(|put| put.record);
        // Otherwise two asks could each count the pending requests without the other.
        let asker = write.put.and_then(|put| put.cap.and(Some(put.record.requester.as_str())));
        let counter = write.charges.first().map(|charge| charge.counter.as_str());
        let has_verdict = |status: &str| matches!(status, "approved" | "rejected" | "cancelled");
        let change = Change {
            statements: &[Statement(&sql, &texts.arguments(&write))],
            goes_on: &|rows| matches!(outcome(&write, rows), Ok(Written::Done(_))),
            contends_for: counter.or(asker).or(record.map(|it| it.id.as_str())).unwrap_or_default(),
            alone_with: asker,
            announces: record.filter(|it| has_verdict(&it.status)).map(|it| it.id.as_str()),
        };
        outcome(&write, &self.change(change).await?)
    }
}

/// Writes in the app's own transaction. Unless this returns `Done`, the caller rolls back.
pub(super) async fn in_borrowed(
    connection: &mut dyn Connection,
    dialect: &Dialect,
    write: Write<'_>,
) -> Result<Written, StoreError> {
    let Some(sql) = sql(dialect, &write, dialect.in_borrowed) else {
        return Ok(Written::Done(None));
    };
    outcome(&write, &connection.rows(Statement(&sql, &Texts::of(&write).arguments(&write))).await?)
}

/// `None` if there is nothing to do. Every write takes its locks in this order, so that two cannot
/// deadlock.
fn sql(dialect: &Dialect, write: &Write<'_>, around: Option<[&str; 2]>) -> Option<String> {
    let put = write.put.map(|put| if put.cap.is_some() { CREATE } else { UPDATE });
    let count_others = write.put.and_then(|put| put.cap).map(|_| {
        format!(
            "SELECT 'pending', COUNT(*) FROM {} WHERE requester = $10 AND status = 'pending' AND expires_at > $12 AND id <> $1",
            (dialect.requests_using)("pending_by_requester")
        )
    });
    let [entries, events, notifiers] = lists(write).map(<[String]>::len);
    let journal = (entries > 0).then(|| {
        let rows = rows(FIXED, entries, |_, entry| format!("($15, ${entry})"));
        format!("INSERT INTO permdock_journal (tenant, entry) VALUES {rows}")
    });
    let outbox = (events > 0).then(|| {
        let own = rows(FIXED + entries + events, notifiers, |_, name| format!("(${name})"));
        let own = if notifiers == 0 { own } else { format!("UNION VALUES {own}") };
        let events = rows(FIXED + entries, events, |nth, entry| format!("({nth}, ${entry})"));
        format!(
            "INSERT INTO permdock_deliveries (notifier, request, entry, document, created_at, failures, due_at)
            SELECT name, $17, column2, COALESCE($18, $6), $13, 0, 0
            FROM (SELECT name FROM permdock_notifiers WHERE lapses_at > $13 {own}) AS names
            CROSS JOIN (VALUES {events}) AS events ORDER BY column1"
        )
    });
    let charges = (!write.charges.is_empty()).then(|| {
        let firsts = (FIXED + entries + events + notifiers + 1..).step_by(3);
        let rows =
            firsts.take(write.charges.len()).map(|at| format!("(${at}, ${}, ${})", at + 1, at + 2));
        let rows = Vec::from_iter(rows).join(", ");
        format!(
            "INSERT INTO permdock_counters AS old (name, resets_at, used) VALUES {rows} {ON_CHARGE}"
        )
    });
    let [before, after] = around.map_or([None; 2], |around| around.map(Some));
    let answering = [before, put, count_others.as_deref(), charges.as_deref(), after];
    let answering: Vec<&str> = answering.into_iter().flatten().collect();
    let silent: Vec<&str> = [&journal, &outbox].into_iter().flatten().map(|it| &**it).collect();
    (answering.len() + silent.len() > 0).then(|| (dialect.join)(&answering, &silent))
}

/// What follows the fixed parameters: the journal's entries, the events and the writer's notifiers.
/// Three parameters for each charge come after those.
fn lists<'a>(write: &Write<'a>) -> [&'a [String]; 3] {
    let notice = write.notice.map(|notice| (notice.entries, notice.notifiers)).unwrap_or_default();
    [write.evidence.map(|append| append.entries).unwrap_or_default(), notice.0, notice.1]
}

/// A list of `count` rows, each made from its position and its parameter after the one at `after`.
fn rows(after: usize, count: usize, row: fn(usize, usize) -> String) -> String {
    (1..=count).map(|nth| row(nth, after + nth)).collect::<Vec<_>>().join(", ")
}

/// The arguments that a write does not hold as they are bound.
struct Texts {
    tenant: Option<String>,
    chain: Option<String>,
}

impl Texts {
    fn of(write: &Write<'_>) -> Self {
        Self {
            tenant: write.put.map(|put| tenant_column(put.record.tenant.as_deref())),
            chain: write.evidence.map(|append| tenant_column(append.tenant)),
        }
    }

    fn arguments<'a>(&'a self, write: &Write<'a>) -> Vec<Argument<'a>> {
        use Argument::{Integer, Text};
        let Write { charges, notice, .. } = *write;
        let (record, cap) = write.put.map_or((None, None), |put| (Some(put.record), put.cap));
        let document = record.map(|record| record.document.as_str());
        let fixed: [_; FIXED] = [
            Text(record.map(|record| record.id.as_str())),
            Integer(record.map(|record| record.revision)),
            Text(record.map(|record| record.status.as_str())),
            Integer(record.map(|record| record.expires_at)),
            Integer(record.and_then(|record| record.due_at)),
            Text(document),
            Text(record.map(|record| record.token.as_str())),
            Integer(record.map(|record| record.generation)),
            Text(self.tenant.as_deref()),
            Text(record.map(|record| record.requester.as_str())),
            Text(record.and_then(|record| record.row.as_deref())),
            Integer(cap.map(|cap| cap.now)),
            Integer(notice.map(|notice| notice.now)),
            // The server gives up first, so that its error is read and the transaction can go on.
            Integer(Some(milliseconds(write.deadline.map(|deadline| deadline - deadline / 10)))),
            Text(self.chain.as_deref()),
            Integer(record.and_then(|record| record.ended_at)),
            Text(notice.map(|notice| notice.request)),
            // It is usually the record's own, which need not be sent twice.
            Text(notice.map(|notice| notice.document).filter(|&own| Some(own) != document)),
        ];
        let listed = lists(write).into_iter().flatten().map(|text| Text(Some(text)));
        let charges = charges
            .iter()
            .flat_map(|it| [text(&it.counter), integer(it.resets_at), integer(it.calls)]);
        fixed.into_iter().chain(listed).chain(charges).collect()
    }
}

/// A timeout as Postgres takes it, where 0 is none.
pub(super) fn milliseconds(timeout: Option<Duration>) -> i64 {
    timeout.map_or(0, |it| i32::try_from(it.as_millis()).unwrap_or(i32::MAX).max(1).into())
}

/// What the answer to a write's statement means.
fn outcome(write: &Write<'_>, rows: &Rows) -> Result<Written, StoreError> {
    let find = |wanted: &str| rows.iter().find(|row| row.text(0).as_deref() == Some(wanted));
    let number = |wanted: &str| match find(wanted) {
        Some(row) => row.required(1),
        None => Err(StoreError::Backend(format!("a write had no `{wanted}`").into())),
    };
    if let Some(put) = write.put {
        if find("put").is_none() {
            return Ok(Written::Conflict);
        }
        if let Some(cap) = put.cap
            && number("pending")? >= cap.pending.into()
        {
            return Ok(Written::OverCap);
        }
    }
    let mut first = None;
    for charge in write.charges {
        let used = number(&format!("used {}", charge.counter))?.unsigned_abs();
        if charge.cap.is_some_and(|cap| used > cap.into()) {
            return Ok(Written::Exhausted);
        }
        first.get_or_insert(used);
    }
    Ok(Written::Done(first))
}
