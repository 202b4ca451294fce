//! What the shared SQL needs of sqlx. A function that is generic over sqlx's database needs a bound
//! for every type that it binds or reads, so each database gets these traits from a macro instead.

use async_trait::async_trait;

use crate::store::StoreError;

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Backend(error.into())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Argument<'a> {
    Integer(Option<i64>),
    Text(Option<&'a str>),
}

pub(super) fn integer<'a>(value: impl Into<i64>) -> Argument<'a> {
    Argument::Integer(Some(value.into()))
}

pub(super) fn text(value: &str) -> Argument<'_> {
    Argument::Text(Some(value))
}

/// SQL in which no value is ever written, and the values of `$1`, `$2` and so on.
#[derive(Clone, Copy)]
pub(super) struct Statement<'a>(pub(super) &'a str, pub(super) &'a [Argument<'a>]);

/// A column reads as `None` if it is null or damaged, so that one bad row fails no list.
pub(super) trait Row: Send + Sync {
    fn integer(&self, column: usize) -> Option<i64>;
    fn text(&self, column: usize) -> Option<String>;

    fn text_or_empty(&self, column: usize) -> String {
        self.text(column).unwrap_or_default()
    }

    /// For a number that nothing could stand in for.
    fn required(&self, column: usize) -> Result<i64, StoreError> {
        self.integer(column).ok_or_else(|| StoreError::Backend("a number is damaged".into()))
    }
}

pub(super) type Rows = Vec<Box<dyn Row>>;

#[async_trait]
pub(super) trait Connection: Send {
    async fn rows(&mut self, statement: Statement<'_>) -> sqlx::Result<Rows>;

    /// Runs statements without arguments, and prepares none of them.
    async fn script(&mut self, sql: &str) -> sqlx::Result<Rows>;
}

/// Implements the traits above for one of sqlx's databases, and lets its transactions consume.
macro_rules! driver {
    ($database:ty, $connection:ty, $row:ty, $dialect:expr) => {
        const _: () = {
            use sqlx::AssertSqlSafe;
            use $crate::store::sql::driver::{Argument, Connection, Row, Rows, Statement};
            use $crate::store::sql::{Dialect, records, write};
            use $crate::store::{Record, StoreError, Transaction, Write, Written};

            impl Row for $row {
                fn integer(&self, column: usize) -> Option<i64> {
                    sqlx::Row::try_get(self, column).ok().flatten()
                }

                fn text(&self, column: usize) -> Option<String> {
                    sqlx::Row::try_get(self, column).ok().flatten()
                }
            }

            fn boxed(rows: Vec<$row>) -> Rows {
                rows.into_iter().map(|row| Box::new(row) as _).collect()
            }

            #[async_trait::async_trait]
            impl Connection for $connection {
                async fn rows(&mut self, statement: Statement<'_>) -> sqlx::Result<Rows> {
                    let mut query = sqlx::query(AssertSqlSafe(statement.0));
                    for argument in statement.1 {
                        query = match *argument {
                            Argument::Integer(integer) => query.bind(integer),
                            Argument::Text(text) => query.bind(text),
                        };
                    }
                    query.fetch_all(self).await.map(boxed)
                }

                async fn script(&mut self, sql: &str) -> sqlx::Result<Rows> {
                    sqlx::Executor::fetch_all(self, AssertSqlSafe(sql)).await.map(boxed)
                }
            }

            #[async_trait::async_trait]
            impl Transaction for sqlx::Transaction<'_, $database> {
                async fn write(&mut self, write: Write<'_>) -> Result<Written, StoreError> {
                    let dialect: fn(&$connection) -> &'static Dialect = $dialect;
                    let dialect = dialect(self);
                    let mut savepoint = sqlx::Connection::begin(&mut **self).await?;
                    let written = write::in_borrowed(&mut *savepoint, dialect, write).await?;
                    match written {
                        Written::Done(_) => savepoint.commit().await?,
                        _ => savepoint.rollback().await?,
                    }
                    Ok(written)
                }

                async fn get(&mut self, id: &str) -> Result<Option<Record>, StoreError> {
                    records::get_in(&mut **self, id).await
                }
            }
        };
    };
}

pub(super) use driver;
