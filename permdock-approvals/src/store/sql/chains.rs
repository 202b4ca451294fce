//! Reads the journal and the chains, and moves entries from one to the other.

use super::database::{Change, Database};
use super::driver::{Argument, Row, Statement, integer, text};
use super::{tenant_column, tenant_of};
use crate::store::chain::{Head, Link};
use crate::store::{Sealing, StoreError, Unsealed};

/// Answers with a row only if the chain had the length `$5`, or if it is new and that is 0.
const ADVANCE: &str = "INSERT INTO permdock_chains AS old (tenant, length, hash, signature)
    SELECT $1, $2, $3, $4 WHERE $5 = 0 OR EXISTS (SELECT 1 FROM permdock_chains WHERE tenant = $1)
    ON CONFLICT (tenant) DO UPDATE SET length = $2, hash = $3, signature = $4 WHERE old.length = $5
    RETURNING length";

fn head(row: &dyn Row) -> Head {
    Head {
        tenant: tenant_of(row.text_or_empty(0)),
        length: row.integer(1).unwrap_or(0),
        hash: row.text_or_empty(2),
        signature: row.text(3),
    }
}

/// Rows for a dialect's `rows_of_json`, each of which is an array.
fn rows_as_json(rows: impl Iterator<Item = impl serde::Serialize>) -> String {
    // Texts and numbers always serialise.
    serde_json::to_string(&rows.collect::<Vec<_>>()).unwrap_or_default()
}

impl Database {
    pub(super) async fn head(&self, tenant: Option<&str>) -> Result<Option<Head>, StoreError> {
        let sql = "SELECT tenant, length, hash, signature FROM permdock_chains WHERE tenant = $1";
        let mut rows = self.read(Statement(sql, &[text(&tenant_column(tenant))])).await?;
        Ok(rows.pop().as_deref().map(head))
    }

    pub(super) async fn heads(
        &self,
        after: Option<&Head>,
        limit: u32,
    ) -> Result<Vec<Head>, StoreError> {
        let sql = "SELECT tenant, length, hash, signature FROM permdock_chains WHERE tenant > $1 ORDER BY tenant LIMIT $2";
        let after = after.map(|head| tenant_column(head.tenant.as_deref())).unwrap_or_default();
        let rows = self.read(Statement(sql, &[text(&after), integer(limit)])).await?;
        Ok(rows.iter().map(|row| head(&**row)).collect())
    }

    pub(super) async fn links(
        &self,
        tenant: Option<&str>,
        after: i64,
        limit: u32,
    ) -> Result<Vec<Link>, StoreError> {
        let sql = "SELECT position, previous, entry, hash FROM permdock_evidence WHERE tenant = $1 AND position > $2 ORDER BY position LIMIT $3";
        let tenant = tenant_column(tenant);
        let rows =
            self.read(Statement(sql, &[text(&tenant), integer(after), integer(limit)])).await?;
        let links = rows.iter().map(|row| {
            let [previous, entry, hash] = [1, 2, 3].map(|column| row.text_or_empty(column));
            Ok(Link { position: row.required(0)?, previous, entry, hash })
        });
        links.collect()
    }

    pub(super) async fn unsealed_tenants(&self) -> Result<Vec<Option<String>>, StoreError> {
        if !self.has_journal {
            return Ok(Vec::new());
        }
        let rows =
            self.read(Statement("SELECT DISTINCT tenant FROM permdock_journal", &[])).await?;
        Ok(rows.iter().map(|row| tenant_of(row.text_or_empty(0))).collect())
    }

    pub(super) async fn unsealed(
        &self,
        tenant: Option<&str>,
        limit: u32,
    ) -> Result<Vec<Unsealed>, StoreError> {
        let sql = "SELECT sequence, entry FROM permdock_journal WHERE tenant = $1 ORDER BY sequence LIMIT $2";
        let rows =
            self.read(Statement(sql, &[text(&tenant_column(tenant)), integer(limit)])).await?;
        rows.iter()
            .map(|row| Ok(Unsealed { sequence: row.required(0)?, entry: row.text_or_empty(1) }))
            .collect()
    }

    pub(super) async fn seal(&self, sealing: Sealing<'_>) -> Result<bool, StoreError> {
        let Head { tenant, length, hash, signature } = sealing.head;
        let tenant = tenant_column(tenant.as_deref());
        let links = sealing.links.iter().map(|it| (it.position, &it.previous, &it.entry, &it.hash));
        let (links, sealed) =
            (rows_as_json(links), rows_as_json(sealing.sealed.iter().map(|at| [at])));
        let items = self.dialect.rows_of_json;
        let extend = format!(
            "INSERT INTO permdock_evidence (tenant, position, previous, entry, hash)
            SELECT $1, CAST(value ->> 0 AS BIGINT), value ->> 1, value ->> 2, value ->> 3 FROM {items}"
        );
        let forget = format!(
            "DELETE FROM permdock_journal WHERE tenant = $1 AND sequence IN (SELECT CAST(value ->> 0 AS BIGINT) FROM {items})"
        );
        let (signature, follows) =
            (Argument::Text(signature.as_deref()), integer(sealing.follows()));
        let statements = [
            Statement(ADVANCE, &[text(&tenant), integer(*length), text(hash), signature, follows]),
            Statement(&extend, &[text(&tenant), text(&links)]),
            Statement(&forget, &[text(&tenant), text(&sealed)]),
        ];
        let change =
            Change { goes_on: &|rows| !rows.is_empty(), ..Change::of(&tenant, &statements) };
        Ok(!self.change(change).await?.is_empty())
    }
}
