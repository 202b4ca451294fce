//! The SQL that SQLite and Postgres share. A dialect adds only how it begins, locks and wakes.
//!
//! These are macros because a function that is generic over sqlx's database needs a bound for
//! every type that it binds or reads.

use super::contract::StoreError;

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Backend(error.into())
    }
}

/// As JSON, so that having none is an ordinary value, which `=` compares and indexes find.
pub(super) fn tenant_column(tenant: Option<&str>) -> String {
    serde_json::Value::from(tenant).to_string()
}

/// Damaged text stays a tenant that matches no document.
pub(super) fn tenant_of(column: String) -> Option<String> {
    serde_json::from_str(&column).unwrap_or(Some(column))
}

/// The statements for one selection, oldest first and newest first.
macro_rules! page {
    ($index:literal, $selection:literal) => {
        [
            $crate::store::sql::page!($index, $selection, ">", "0", "ASC"),
            $crate::store::sql::page!($index, $selection, "<", "9223372036854775807", "DESC"),
        ]
    };
    ($index:literal, $selection:literal, $beyond:literal, $start:literal, $order:literal) => {
        concat!(
            "SELECT * FROM ",
            requests_using!($index),
            " WHERE ",
            $selection,
            " AND sequence ",
            $beyond,
            " CASE WHEN $1 IS NULL THEN ",
            $start,
            " ELSE (SELECT sequence FROM permdock_requests WHERE id = $1) END",
            " ORDER BY sequence ",
            $order,
            " LIMIT $2"
        )
    };
}

/// Defines `apply`, `get` and `record`, and lets the app's own transactions consume.
///
/// `prepare` runs first in an app's transaction. A macro `requests_using` must be in scope.
macro_rules! writes {
    ($database:ty, $prepare:expr) => {
        type Connection = <$database as sqlx::Database>::Connection;

        /// Unless this returns `Done`, the caller rolls back. Every write locks in this order.
        async fn apply(connection: &mut Connection, write: Write<'_>) -> Result<Written, StoreError> {
            if let Some(Put { record, cap }) = write.put {
                let statement = match cap {
                    Some(_) => sqlx::query(
                        "INSERT INTO permdock_requests (id, revision, status, expires_at, due_at, document, token, generation, tenant, requester, row_key)
                         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (token, generation) DO NOTHING",
                    ),
                    None => sqlx::query(
                        "UPDATE permdock_requests SET revision = $2, status = $3, expires_at = $4, due_at = $5, document = $6
                         WHERE id = $1 AND revision = $2 - 1",
                    ),
                };
                let mut statement = statement.bind(&record.id).bind(record.revision).bind(&record.status).bind(record.expires_at).bind(record.due_at).bind(&record.document);
                if cap.is_some() {
                    let tenant = tenant_column(record.tenant.as_deref());
                    statement = statement.bind(&record.token).bind(record.generation).bind(tenant).bind(&record.requester).bind(record.row.as_deref());
                }
                if statement.execute(&mut *connection).await?.rows_affected() != 1 {
                    return Ok(Written::Conflict);
                }
                if let Some(Cap { pending, now }) = cap {
                    let others = sqlx::query_scalar::<_, i64>(
                        concat!("SELECT COUNT(*) FROM ", requests_using!("pending_by_requester"), " WHERE requester = $1 AND status = 'pending' AND expires_at > $2 AND id <> $3"),
                    );
                    if others.bind(&record.requester).bind(now).bind(&record.id).fetch_one(&mut *connection).await? >= pending.into() {
                        return Ok(Written::OverCap);
                    }
                }
            }

            let mut count = None;
            if let Some(charge) = write.charge {
                let counted = sqlx::query_scalar::<_, i64>(
                    "INSERT INTO permdock_counters AS old (name, resets_at, used) VALUES ($1, $2, 1) ON CONFLICT (name) DO UPDATE SET
                         used = CASE WHEN old.resets_at < $2 THEN 1 ELSE old.used + 1 END,
                         resets_at = CASE WHEN old.resets_at < $2 THEN $2 ELSE old.resets_at END
                     RETURNING used",
                );
                let used = counted.bind(&charge.counter).bind(charge.resets_at).fetch_one(&mut *connection).await?.unsigned_abs();
                if charge.cap.is_some_and(|cap| used > cap.into()) {
                    return Ok(Written::Exhausted);
                }
                count = Some(used);
            }

            if let Some(append) = write.evidence {
                let tenant = tenant_column(append.tenant);
                // The update changes nothing. It locks this tenant's head, and no other.
                let lock = sqlx::query_as(
                    "INSERT INTO permdock_chains AS old (tenant, length, hash) VALUES ($1, 0, '')
                     ON CONFLICT (tenant) DO UPDATE SET length = old.length RETURNING length, hash, signature",
                );
                let (length, hash, signature) = lock.bind(&tenant).fetch_one(&mut *connection).await?;
                let (links, head) = append.after(&Head { tenant: None, length, hash, signature });
                for Link { position, previous, entry, hash } in links {
                    let insert = sqlx::query("INSERT INTO permdock_evidence (tenant, position, previous, entry, hash) VALUES ($1, $2, $3, $4, $5)");
                    insert.bind(&tenant).bind(position).bind(previous).bind(entry).bind(hash).execute(&mut *connection).await?;
                }
                let advance = sqlx::query("UPDATE permdock_chains SET length = $2, hash = $3, signature = $4 WHERE tenant = $1");
                advance.bind(&tenant).bind(head.length).bind(head.hash).bind(head.signature).execute(&mut *connection).await?;
            }
            Ok(Written::Done(count))
        }

        /// Commits only what is `Done`. On a connection in a transaction, this is a savepoint.
        async fn apply_whole(mut transaction: sqlx::Transaction<'_, $database>, write: Write<'_>) -> Result<Written, StoreError> {
            let written = apply(&mut transaction, write).await?;
            if matches!(written, Written::Done(_)) { transaction.commit().await? } else { transaction.rollback().await? }
            Ok(written)
        }

        async fn get(connection: &mut Connection, id: &str) -> Result<Option<Record>, StoreError> {
            let row = sqlx::query("SELECT * FROM permdock_requests WHERE id = $1").bind(id).fetch_optional(connection).await?;
            row.as_ref().map(record).transpose()
        }

        fn record(row: &<$database as sqlx::Database>::Row) -> Result<Record, StoreError> {
            use sqlx::Row;
            Ok(Record {
                id: row.try_get("id")?,
                token: row.try_get("token")?,
                generation: row.try_get("generation")?,
                revision: row.try_get("revision")?,
                tenant: tenant_of(row.try_get("tenant")?),
                requester: row.try_get("requester")?,
                row: row.try_get("row_key")?,
                status: row.try_get("status")?,
                expires_at: row.try_get("expires_at")?,
                due_at: row.try_get("due_at")?,
                document: row.try_get("document")?,
            })
        }

        #[async_trait::async_trait]
        impl Transaction for sqlx::Transaction<'_, $database> {
            async fn write(&mut self, write: Write<'_>) -> Result<Written, StoreError> {
                let prepare: fn(&Connection) -> Option<&'static str> = $prepare;
                if let Some(statement) = prepare(self) {
                    sqlx::Executor::execute(&mut **self, statement).await?;
                }
                apply_whole(sqlx::Connection::begin(&mut **self).await?, write).await
            }

            async fn get(&mut self, id: &str) -> Result<Option<Record>, StoreError> {
                get(self, id).await
            }
        }
    };
}

/// Implements `Store` for a type with a `pool`, a `commit` method and these extra items.
macro_rules! store {
    ($store:ty { $($extra:tt)* }) => {
        #[async_trait::async_trait]
        impl Store for $store {
            async fn write(&self, write: Write<'_>) -> Result<Written, StoreError> {
                self.commit(write).await
            }

            async fn get(&self, id: &str) -> Result<Option<Record>, StoreError> {
                get(&mut *self.pool.acquire().await?, id).await
            }

            async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError> {
                let latest = sqlx::query("SELECT * FROM permdock_requests WHERE token = $1 ORDER BY generation DESC LIMIT 1");
                latest.bind(token).fetch_optional(&self.pool).await?.as_ref().map(record).transpose()
            }

            async fn list(&self, query: Query<'_>) -> Result<Vec<Record>, StoreError> {
                use $crate::store::sql::page;
                let page = |sql: [&'static str; 2]| sqlx::query(sql[usize::from(query.newest_first)]).bind(query.after).bind(i64::from(query.limit));
                let page = match query.selection {
                    Selection::Pending { tenant, now } => {
                        page(page!("pending_by_tenant", "status = 'pending' AND tenant = $3 AND expires_at > $4")).bind(tenant_column(tenant)).bind(now)
                    }
                    Selection::Requester(requester) => page(page!("by_requester", "requester = $3")).bind(requester),
                    Selection::Tenant(tenant) => page(page!("by_tenant", "tenant = $3")).bind(tenant_column(tenant)),
                    Selection::Row(row) => page(page!("by_row", "row_key = $3")).bind(row),
                    Selection::Due(by) => page(page!("open", "due_at <= $3")).bind(by),
                };
                page.fetch_all(&self.pool).await?.iter().map(record).collect()
            }

            async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError> {
                let used = sqlx::query_scalar("SELECT used FROM permdock_counters WHERE name = $1 AND resets_at >= $2");
                Ok(used.bind(counter).bind(resets_at).fetch_optional(&self.pool).await?.map_or(0, i64::unsigned_abs))
            }

            async fn heads(&self, after: Option<&Head>, limit: u32) -> Result<Vec<Head>, StoreError> {
                let after = after.map(|head| tenant_column(head.tenant.as_deref())).unwrap_or_default();
                let heads = sqlx::query_as("SELECT tenant, length, hash, signature FROM permdock_chains WHERE tenant > $1 ORDER BY tenant LIMIT $2");
                let rows = heads.bind(after).bind(i64::from(limit)).fetch_all(&self.pool).await?.into_iter();
                Ok(rows.map(|(tenant, length, hash, signature)| Head { tenant: tenant_of(tenant), length, hash, signature }).collect())
            }

            async fn links(&self, tenant: Option<&str>, after: i64, limit: u32) -> Result<Vec<Link>, StoreError> {
                let links = sqlx::query_as(
                    "SELECT position, previous, entry, hash FROM permdock_evidence WHERE tenant = $1 AND position > $2 ORDER BY position LIMIT $3",
                );
                let rows = links.bind(tenant_column(tenant)).bind(after).bind(i64::from(limit)).fetch_all(&self.pool).await?.into_iter();
                Ok(rows.map(|(position, previous, entry, hash)| Link { position, previous, entry, hash }).collect())
            }

            $($extra)*
        }

        /// In a transaction that shuts other migrators out.
        async fn migrate(connection: &mut Connection) -> Result<(), StoreError> {
            sqlx::Executor::execute(&mut *connection, migrations::HISTORY).await?;
            for script in migrations::missing(MIGRATIONS, version(connection).await?)? {
                sqlx::Executor::execute(&mut *connection, sqlx::AssertSqlSafe(script)).await?;
            }
            Ok(())
        }

        async fn version(connection: &mut Connection) -> Result<i64, StoreError> {
            Ok(sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM permdock_migrations").fetch_one(connection).await?)
        }

        impl $store {
            /// The SQL that creates or upgrades the tables, one script for each version in order,
            /// for teams that run their own migrations. Released scripts never change.
            pub fn migrations() -> Vec<String> {
                migrations::scripts(MIGRATIONS).collect()
            }

            async fn check_schema(self, has_history: &'static str) -> Result<Self, StoreError> {
                let mut connection = self.pool.acquire().await?;
                let has_history = sqlx::query(has_history).fetch_optional(&mut *connection).await?.is_some();
                let found = if has_history { version(&mut connection).await? } else { 0 };
                migrations::require_current(MIGRATIONS, found).map(|()| self)
            }
        }
    };
}

pub(super) use {page, store, writes};
