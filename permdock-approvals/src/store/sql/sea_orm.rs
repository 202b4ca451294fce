//! Consuming in a SeaORM transaction, which gives no access to the sqlx connection inside it.

use async_trait::async_trait;
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, QueryResult, TransactionTrait, Value,
};

use super::driver::{Argument, Connection, Row, Rows, Statement};
use super::{Dialect, records, write};
use crate::store::{Record, StoreError, Transaction, Write, Written};

impl Row for QueryResult {
    fn integer(&self, column: usize) -> Option<i64> {
        self.try_get_by_index(column).ok().flatten()
    }

    fn text(&self, column: usize) -> Option<String> {
        self.try_get_by_index(column).ok().flatten()
    }
}

#[async_trait]
impl Connection for DatabaseTransaction {
    async fn rows(&mut self, Statement(sql, arguments): Statement<'_>) -> sqlx::Result<Rows> {
        let values = arguments.iter().map(|argument| match *argument {
            Argument::Integer(integer) => Value::from(integer),
            Argument::Text(text) => Value::from(text.map(str::to_owned)),
        });
        let statement =
            sea_orm::Statement::from_sql_and_values(self.get_database_backend(), sql, values);
        let rows = self.query_all_raw(statement).await.map_err(failure)?;
        Ok(rows.into_iter().map(|row| Box::new(row) as _).collect())
    }

    async fn script(&mut self, sql: &str) -> sqlx::Result<Rows> {
        self.rows(Statement(sql, &[])).await
    }
}

#[async_trait]
impl Transaction for DatabaseTransaction {
    async fn write(&mut self, write: Write<'_>) -> Result<Written, StoreError> {
        let dialect = dialect(self.get_database_backend())?;
        let mut savepoint = self.begin().await.map_err(failure)?;
        let written = write::in_borrowed(&mut savepoint, dialect, write).await?;
        match written {
            Written::Done(_) => savepoint.commit().await.map_err(failure)?,
            _ => savepoint.rollback().await.map_err(failure)?,
        }
        Ok(written)
    }

    async fn get(&mut self, id: &str) -> Result<Option<Record>, StoreError> {
        records::get_in(self, id).await
    }
}

fn dialect(backend: DbBackend) -> Result<&'static Dialect, StoreError> {
    match backend {
        #[cfg(feature = "postgres")]
        DbBackend::Postgres => Ok(&super::postgres::DIALECT),
        #[cfg(feature = "sqlite")]
        DbBackend::Sqlite => Ok(&super::sqlite::DIALECT),
        _ => Err(StoreError::Backend("this transaction is not on the store's database".into())),
    }
}

fn failure(cause: DbErr) -> sqlx::Error {
    sqlx::Error::Io(std::io::Error::other(cause))
}
