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

/// The tenant as its column stores it. That is JSON, so that no tenant is an ordinary value, which
/// `=` compares and indexes find.
pub(super) fn tenant_column(tenant: Option<&str>) -> String {
    serde_json::Value::from(tenant).to_string()
}

/// The tenant in a column. Damaged text is kept as it is, and then matches no document.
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
macro_rules! writes {
    ($database:ty, $dialect:expr) => {
        type Connection = <$database as sqlx::Database>::Connection;

        /// Takes two round trips. Unless it returns `Done`, the caller rolls back.
        async fn apply(
            connection: &mut Connection,
            write: Write<'_>,
        ) -> Result<Written, StoreError> {
            use $crate::store::{sql::tenant_column, statements};
            let dialect: fn(&Connection) -> &'static Dialect = $dialect;
            let dialect = dialect(connection);
            let (record, cap) = write.put.map_or((None, None), |put| (Some(put.record), put.cap));
            let chain = write.evidence.map(|append| tenant_column(append.tenant));
            let Some(change) = dialect.change(&write) else { return Ok(Written::Done(None)) };
            let change = sqlx::query_as(change)
                .bind(record.map(|record| &record.id))
                .bind(record.map(|record| record.revision))
                .bind(record.map(|record| &record.status))
                .bind(record.map(|record| record.expires_at))
                .bind(record.and_then(|record| record.due_at))
                .bind(record.map(|record| &record.document))
                .bind(record.map(|record| &record.token))
                .bind(record.map(|record| record.generation))
                .bind(record.map(|record| tenant_column(record.tenant.as_deref())))
                .bind(record.map(|record| &record.requester))
                .bind(record.and_then(|record| record.row.as_ref()))
                .bind(cap.map(|cap| cap.now))
                .bind(write.charge.map(|charge| &charge.counter))
                .bind(write.charge.map(|charge| charge.resets_at))
                .bind(&chain);
            let (written, head) =
                statements::outcome(&write, change.fetch_all(&mut *connection).await?)?;
            if let (Written::Done(_), Some((append, head))) = (written, write.evidence.zip(head)) {
                let (links, head) = append.after(&head);
                let mut extend = sqlx::query(dialect.extend(links.len()))
                    .bind(&chain)
                    .bind(head.length)
                    .bind(head.hash)
                    .bind(head.signature);
                for Link { position, previous, entry, hash } in links {
                    extend = extend.bind(position).bind(previous).bind(entry).bind(hash);
                }
                extend.execute(connection).await?;
            }
            Ok(written)
        }

        /// Commits only what is `Done`. On a connection in a transaction, this is a savepoint.
        async fn apply_whole(
            mut transaction: sqlx::Transaction<'_, $database>,
            write: Write<'_>,
        ) -> Result<Written, StoreError> {
            let written = apply(&mut transaction, write).await?;
            if matches!(written, Written::Done(_)) {
                transaction.commit().await?
            } else {
                transaction.rollback().await?
            }
            Ok(written)
        }

        async fn get(connection: &mut Connection, id: &str) -> Result<Option<Record>, StoreError> {
            let row = sqlx::query("SELECT * FROM permdock_requests WHERE id = $1")
                .bind(id)
                .fetch_optional(connection)
                .await?;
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
                apply_whole(sqlx::Connection::begin(&mut **self).await?, write).await
            }

            async fn get(&mut self, id: &str) -> Result<Option<Record>, StoreError> {
                get(self, id).await
            }
        }
    };
}

/// Implements `Store` for a type with a `pool`, a `commit` method and these extra items. A macro
/// `requests_using` must be in scope.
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

        /// Applies the missing migrations, in a transaction that shuts other migrators out.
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
