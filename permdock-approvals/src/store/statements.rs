//! The statements of a write, joined so that they share a round trip.

use sqlx::AssertSqlSafe;

use super::chain::Head;
use super::contract::{StoreError, Write, Written};

// Each of these answers with a `Part`. They share one list of parameters.
const CREATE: &str = "INSERT INTO permdock_requests (id, revision, status, expires_at, due_at, document, token, generation, tenant, requester, row_key)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (token, generation) DO NOTHING
    RETURNING 'put', revision, '', ''";
const UPDATE: &str = "UPDATE permdock_requests SET revision = $2, status = $3, expires_at = $4, due_at = $5, document = $6
    WHERE id = $1 AND revision = $2 - 1 RETURNING 'put', revision, '', ''";
const CHARGE: &str = "INSERT INTO permdock_counters AS old (name, resets_at, used) VALUES ($13, $14, 1) ON CONFLICT (name) DO UPDATE SET
    used = CASE WHEN old.resets_at < $14 THEN 1 ELSE old.used + 1 END,
    resets_at = CASE WHEN old.resets_at < $14 THEN $14 ELSE old.resets_at END
    RETURNING 'used', used, '', ''";
/// Reads the head of a tenant's chain. Its update changes nothing, and is there to lock that one
/// row.
const LOCK_HEAD: &str = "INSERT INTO permdock_chains AS old (tenant, length, hash) VALUES ($15, 0, '')
    ON CONFLICT (tenant) DO UPDATE SET length = old.length RETURNING 'head', length, hash, signature";

/// Which statement answered, a number, and for a head its hash and signature.
pub(super) type Part = (String, i64, String, Option<String>);

/// How a database differs in writing.
pub(super) struct Dialect {
    /// The requests, as a table in which a requester's pending ones are found quickly.
    pub(super) pending: &'static str,
    /// Makes the commit durable, where a statement can.
    pub(super) durably: Option<&'static str>,
    /// One statement that runs these in order, and answers with all of their rows.
    pub(super) join: fn(&[&str]) -> String,
}

impl Dialect {
    /// The statement for all of a write but its evidence entries, or `None` if there is nothing to
    /// do. Every write takes its locks in this order, so that two cannot deadlock.
    pub(super) fn change(&self, write: &Write<'_>) -> Option<AssertSqlSafe<String>> {
        let count_others = write.put.and_then(|put| put.cap).map(|_| {
            format!(
                "SELECT 'pending', COUNT(*), '', '' FROM {} WHERE requester = $10 AND status = 'pending' AND expires_at > $12 AND id <> $1",
                self.pending
            )
        });
        let parts = [
            self.durably,
            write.put.map(|put| if put.cap.is_some() { CREATE } else { UPDATE }),
            count_others.as_deref(),
            write.charge.map(|_| CHARGE),
            write.evidence.map(|_| LOCK_HEAD),
        ];
        let parts: Vec<&str> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| AssertSqlSafe((self.join)(&parts)))
    }

    /// Takes the tenant and the three fields of its new head, then the four of each link.
    pub(super) fn extend(&self, links: usize) -> AssertSqlSafe<String> {
        let advance = "UPDATE permdock_chains SET length = $2, hash = $3, signature = $4 WHERE tenant = $1 RETURNING 1";
        let inserts: Vec<String> = (1..=links)
            .map(|link| {
                let [position, previous, entry, hash] = [1, 2, 3, 4].map(|field| 4 * link + field);
                format!(
                    "INSERT INTO permdock_evidence (tenant, position, previous, entry, hash) VALUES ($1, ${position}, ${previous}, ${entry}, ${hash}) RETURNING 1"
                )
            })
            .collect();
        let parts: Vec<&str> = inserts.iter().map(String::as_str).chain([advance]).collect();
        AssertSqlSafe((self.join)(&parts))
    }
}

/// What the answer to [`Dialect::change`] means, and the head that it locked.
pub(super) fn outcome(
    write: &Write<'_>,
    parts: Vec<Part>,
) -> Result<(Written, Option<Head>), StoreError> {
    let find = |wanted: &str| parts.iter().find(|(name, ..)| name == wanted);
    let require = |wanted: &str| {
        find(wanted).ok_or_else(|| StoreError::Backend(format!("a write had no `{wanted}`").into()))
    };
    if let Some(put) = write.put {
        if find("put").is_none() {
            return Ok((Written::Conflict, None));
        }
        if let Some(cap) = put.cap
            && require("pending")?.1 >= cap.pending.into()
        {
            return Ok((Written::OverCap, None));
        }
    }
    let used = write.charge.map(|_| require("used")).transpose()?.map(|part| part.1.unsigned_abs());
    let cap = write.charge.and_then(|charge| charge.cap);
    if used.zip(cap).is_some_and(|(used, cap)| used > cap.into()) {
        return Ok((Written::Exhausted, None));
    }
    let head = write.evidence.map(|_| require("head")).transpose()?.cloned();
    let head =
        head.map(|(_, length, hash, signature)| Head { tenant: None, length, hash, signature });
    Ok((Written::Done(used), head))
}
