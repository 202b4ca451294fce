//! Reads requests and counters.

use super::database::Database;
use super::driver::{Argument, Connection, Row, Statement, integer, text};
use super::{tenant_column, tenant_of};
use crate::store::{Query, Record, Selection, StoreError};

macro_rules! select {
    ($($rest:literal)?) => {
        concat!(
            "SELECT id, token, generation, revision, tenant, requester, row_key, status, expires_at, due_at, ended_at, document FROM ",
            $($rest)?
        )
    };
}

const BY_ID: &str = select!("permdock_requests WHERE id = $1");

/// A damaged column gets a value that no document has, so the handle refuses that record alone.
fn record(row: &dyn Row) -> Record {
    let number = |column| row.integer(column).unwrap_or(-1);
    Record {
        id: row.text_or_empty(0),
        token: row.text_or_empty(1),
        generation: number(2),
        revision: number(3),
        tenant: tenant_of(row.text_or_empty(4)),
        requester: row.text_or_empty(5),
        row: row.text(6),
        status: row.text_or_empty(7),
        expires_at: number(8),
        due_at: row.integer(9),
        ended_at: row.integer(10),
        document: row.text_or_empty(11),
    }
}

pub(super) async fn get_in(
    connection: &mut dyn Connection,
    id: &str,
) -> Result<Option<Record>, StoreError> {
    Ok(connection.rows(Statement(BY_ID, &[text(id)])).await?.pop().as_deref().map(record))
}

impl Database {
    pub(super) async fn get(&self, id: &str) -> Result<Option<Record>, StoreError> {
        Ok(self.read(Statement(BY_ID, &[text(id)])).await?.pop().as_deref().map(record))
    }

    pub(super) async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError> {
        let latest = select!("permdock_requests WHERE token = $1 ORDER BY generation DESC LIMIT 1");
        Ok(self.read(Statement(latest, &[text(token)])).await?.pop().as_deref().map(record))
    }

    pub(super) async fn list(&self, query: Query<'_>) -> Result<Vec<Record>, StoreError> {
        let column;
        let (index, selected, values) = match query.selection {
            Selection::Pending { tenant, now } => {
                column = tenant_column(tenant);
                let selected = "status = 'pending' AND tenant = $3 AND expires_at > $4";
                ("pending_by_tenant", selected, vec![text(&column), integer(now)])
            }
            Selection::Requester(key) => ("by_requester", "requester = $3", vec![text(key)]),
            Selection::Tenant(tenant) => {
                column = tenant_column(tenant);
                ("by_tenant", "tenant = $3", vec![text(&column)])
            }
            Selection::Row(row) => ("by_row", "row_key = $3", vec![text(row)]),
            Selection::Due(by) => ("open", "due_at <= $3", vec![integer(by)]),
            Selection::Ended(by) => ("ended", "ended_at <= $3", vec![integer(by)]),
        };
        let (beyond, start, order) =
            if query.newest_first { ('<', i64::MAX, "DESC") } else { ('>', 0, "ASC") };
        let sql = format!(
            "{}{} WHERE {selected} AND sequence {beyond} CASE WHEN $1 IS NULL THEN {start}
            ELSE (SELECT sequence FROM permdock_requests WHERE id = $1) END
            ORDER BY sequence {order} LIMIT $2",
            select!(),
            (self.dialect.requests_using)(index),
        );
        let arguments = [vec![Argument::Text(query.after), integer(query.limit)], values].concat();
        let rows = self.read(Statement(&sql, &arguments)).await?;
        Ok(rows.iter().map(|row| record(&**row)).collect())
    }

    pub(super) async fn shared_rows(
        &self,
        records: &[(&str, &str)],
    ) -> Result<Vec<String>, StoreError> {
        let (items, requests) =
            (self.dialect.rows_of_json, (self.dialect.requests_using)("by_row"));
        // A subquery with a limit, since Postgres may answer an `EXISTS` by reading the whole table.
        let sql = format!(
            "SELECT item.value ->> 0 FROM {items} AS item WHERE $1 = (SELECT 1 FROM {requests}
            WHERE row_key = item.value ->> 0 AND id <> item.value ->> 1 LIMIT 1)"
        );
        let records = serde_json::json!(records).to_string();
        let rows = self.read(Statement(&sql, &[integer(1), text(&records)])).await?;
        Ok(rows.iter().map(|row| row.text_or_empty(0)).collect())
    }

    pub(super) async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError> {
        let used = "SELECT used FROM permdock_counters WHERE name = $1 AND resets_at >= $2";
        let rows = self.read(Statement(used, &[text(counter), integer(resets_at)])).await?;
        rows.first().map_or(Ok(0), |row| row.required(0)).map(i64::unsigned_abs)
    }
}
