//! The SQLite and Postgres stores. They share their SQL, and a [`Dialect`] holds what differs.

#[cfg(feature = "any")]
mod any;
mod chains;
mod connections;
mod database;
mod deliveries;
mod driver;
mod migrations;
#[cfg(feature = "postgres")]
mod postgres;
mod records;
#[cfg(feature = "sea-orm")]
mod sea_orm;
#[cfg(feature = "sqlite")]
mod sqlite;
mod turns;
mod write;

use std::time::Duration;

#[cfg(feature = "postgres")]
pub use self::postgres::PostgresStore;
#[cfg(feature = "sqlite")]
pub use self::sqlite::SqliteStore;

/// How a database differs from the other.
struct Dialect {
    /// Append only: a released migration never changes.
    migrations: &'static [&'static str],
    /// Answers with a row if the table of applied migrations exists.
    has_history: &'static str,
    /// Whether a transaction that writes shuts out all others that do.
    has_one_writer: bool,
    /// Begins a transaction that writes. With a name, it waits for any other that gave this name.
    begin: fn(Option<&str>) -> String,
    /// Makes commits durable and waits bounded, for a connection, or if `true` for a transaction.
    settings: fn(Option<Duration>, bool) -> String,
    /// Statements to run before and after a write in the app's own transaction. They have the same
    /// effect as `settings`, with the deadline in `$14`.
    in_borrowed: Option<[&'static str; 2]>,
    /// The requests, as a table that is read through the index with this name.
    requests_using: fn(&str) -> String,
    /// The JSON array in `$2`, as a table with the column `value`.
    rows_of_json: &'static str,
    /// Ends a selection of rows that will be changed, so that it passes over locked ones.
    skip_locked: &'static str,
    /// One statement that runs the first in order and answers with their rows, and runs the second.
    join: fn(&[&str], &[&str]) -> String,
}

/// The tenant as its column stores it. That is JSON, so that no tenant is an ordinary value, which
/// `=` compares and indexes find.
fn tenant_column(tenant: Option<&str>) -> String {
    serde_json::Value::from(tenant).to_string()
}

/// The tenant in a column. Damaged text is kept as it is, and then matches no document.
fn tenant_of(column: String) -> Option<String> {
    serde_json::from_str(&column).unwrap_or(Some(column))
}

/// Implements `Store` for a type whose field `database` does the work.
macro_rules! store {
    ($store:ty) => {
        const _: () = {
            use $crate::store::chain::{Head, Link};
            use $crate::store::{
                Backlog, Delivery, Query, Record, Round, Sealing, Store, StoreError, Unsealed,
                Wake, Write, Written,
            };

            type Answer<T> = Result<T, StoreError>;

            #[async_trait::async_trait]
            impl Store for $store {
                async fn write(&self, write: Write<'_>) -> Answer<Written> {
                    self.database.write(write).await
                }
                async fn get(&self, id: &str) -> Answer<Option<Record>> {
                    self.database.get(id).await
                }
                async fn latest(&self, token: &str) -> Answer<Option<Record>> {
                    self.database.latest(token).await
                }
                async fn list(&self, query: Query<'_>) -> Answer<Vec<Record>> {
                    self.database.list(query).await
                }
                async fn shared_rows(&self, records: &[(&str, &str)]) -> Answer<Vec<String>> {
                    self.database.shared_rows(records).await
                }
                async fn usage(&self, counter: &str, resets_at: i64) -> Answer<u64> {
                    self.database.usage(counter, resets_at).await
                }
                async fn head(&self, tenant: Option<&str>) -> Answer<Option<Head>> {
                    self.database.head(tenant).await
                }
                async fn heads(&self, after: Option<&Head>, limit: u32) -> Answer<Vec<Head>> {
                    self.database.heads(after, limit).await
                }
                async fn links(
                    &self,
                    tenant: Option<&str>,
                    after: i64,
                    limit: u32,
                ) -> Answer<Vec<Link>> {
                    self.database.links(tenant, after, limit).await
                }
                async fn unsealed_tenants(&self) -> Answer<Vec<Option<String>>> {
                    self.database.unsealed_tenants().await
                }
                async fn unsealed(
                    &self,
                    tenant: Option<&str>,
                    limit: u32,
                ) -> Answer<Vec<Unsealed>> {
                    self.database.unsealed(tenant, limit).await
                }
                async fn seal(&self, sealing: Sealing<'_>) -> Answer<bool> {
                    self.database.seal(sealing).await
                }
                async fn subscribe(&self, notifier: &str, until: i64) -> Answer<()> {
                    self.database.subscribe(notifier, until).await
                }
                async fn deliver(&self, round: Round<'_>) -> Answer<Vec<Delivery>> {
                    self.database.deliver(round).await
                }
                async fn redeliver(&self) -> Answer<u64> {
                    self.database.redeliver().await
                }
                async fn discard_deliveries(&self, by: i64, now: i64) -> Answer<()> {
                    self.database.discard_deliveries(by, now).await
                }
                async fn backlog(&self) -> Answer<Backlog> {
                    self.database.backlog().await
                }
                fn set_deadline(&self, deadline: std::time::Duration) {
                    self.database.connections.set_deadline(deadline);
                }
                async fn listen(&self, wake: Wake<'_>) {
                    self.database.connections.source.listen(wake).await;
                }
            }

            impl std::fmt::Debug for $store {
                fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    f.debug_struct(stringify!($store)).finish_non_exhaustive()
                }
            }
        };
    };
}

use store;
