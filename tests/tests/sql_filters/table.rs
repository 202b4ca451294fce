//! The same rows in memory and in a database, whose text columns do not sort by bytes.

use std::fmt::Debug;

use fastrand::Rng;
use permdock_core::filter::Dialect;
use sea_query::{Condition, Expr, Order, PostgresQueryBuilder, Query, SqliteQueryBuilder, Value};
use sea_query_sqlx::SqlxBinder;
use sqlx::sqlite::SqlitePoolOptions;
use sqlx::{AssertSqlSafe, PgPool, SqlitePool};

use crate::model::{Item, item};
use permdock_tests::database::PostgresDatabase;

const COLUMNS: &str = "id BIGINT PRIMARY KEY, org WORDS, team UUID, owner_id BIGINT NOT NULL, helper INTEGER,
    rank BIGINT, size BIGINT NOT NULL, price BIGINT NOT NULL, score FLOAT8 NOT NULL, ratio REAL, name WORDS NOT NULL,
    note WORDS, locked BOOLEAN NOT NULL, checked BOOLEAN, status TEXT NOT NULL, level SMALLINT, mood MOOD NOT NULL,
    key UUID NOT NULL, deleted TEXT, meta_type INTEGER NOT NULL";

enum Pool {
    Sqlite(SqlitePool),
    Postgres { pool: PgPool, _database: PostgresDatabase },
}

pub struct Table {
    pool: Pool,
    pub dialect: Dialect,
    rows: Vec<Item>,
}

impl Table {
    pub async fn sqlite() -> Self {
        let pool =
            SqlitePoolOptions::new().max_connections(1).connect("sqlite::memory:").await.unwrap();
        let columns = COLUMNS
            .replace("WORDS", "TEXT COLLATE NOCASE")
            .replace("UUID", "BLOB")
            .replace("MOOD", "TEXT");
        sqlx::raw_sql(AssertSqlSafe(format!("CREATE TABLE items ({columns})")))
            .execute(&pool)
            .await
            .unwrap();
        Self::filled(Pool::Sqlite(pool), Dialect::Sqlite).await
    }

    pub async fn postgres() -> Self {
        let database = PostgresDatabase::create().await;
        let pool = database.pool().await;
        let columns = COLUMNS.replace("WORDS", "TEXT COLLATE \"en-US-x-icu\"");
        let schema =
            format!("CREATE TYPE mood AS ENUM ('Calm', 'Cross'); CREATE TABLE items ({columns})");
        sqlx::raw_sql(AssertSqlSafe(schema)).execute(&pool).await.unwrap();
        Self::filled(Pool::Postgres { pool, _database: database }, Dialect::Postgres).await
    }

    async fn filled(pool: Pool, dialect: Dialect) -> Self {
        let mut rng = Rng::with_seed(1);
        let rows: Vec<Item> =
            (0..300).map(|id| item(&mut rng, id, dialect == Dialect::Postgres)).collect();
        let mut insert = Query::insert();
        let names = COLUMNS.split(',').map(|column| column.split_whitespace().next().unwrap());
        insert.into_table("items").columns(names).returning_col("id");
        for row in rows.iter().cloned() {
            let values: [Value; 20] = [
                row.id.into(),
                row.org.into(),
                row.team.map(|team| team.0).into(),
                row.owner.into(),
                row.helper.into(),
                row.rank.into(),
                row.size.into(),
                row.price.0.into(),
                row.score.into(),
                row.ratio.into(),
                row.name.into(),
                row.note.into(),
                row.locked.into(),
                row.checked.into(),
                row.status.into(),
                row.level.map(|level| level as i16).into(),
                row.mood.into(),
                row.key.into(),
                row.deleted.map(|_| "yesterday").into(),
                row.meta.r#type.into(),
            ];
            insert.values_panic(values.map(Expr::from));
        }
        let table = Self { pool, dialect, rows };
        assert_eq!(table.ids(&insert).await.1.len(), table.rows.len());
        table
    }

    /// For a case that brings tables of its own.
    pub async fn execute(&self, sql: String) {
        let sql = sqlx::raw_sql(AssertSqlSafe(sql));
        match &self.pool {
            Pool::Sqlite(pool) => _ = sql.execute(pool).await.unwrap(),
            Pool::Postgres { pool, .. } => _ = sql.execute(pool).await.unwrap(),
        }
    }

    /// The SQL, and the ids that it selects from such a table, in order.
    pub async fn select(&self, table: &'static str, condition: Condition) -> (String, Vec<i64>) {
        let mut select = Query::select();
        self.ids(select.column("id").from(table).cond_where(condition).order_by("id", Order::Asc))
            .await
    }

    async fn ids(&self, statement: &impl SqlxBinder) -> (String, Vec<i64>) {
        let (sql, values) = match self.dialect {
            Dialect::Sqlite => statement.build_sqlx(SqliteQueryBuilder),
            Dialect::Postgres => statement.build_sqlx(PostgresQueryBuilder),
        };
        let text = AssertSqlSafe(sql.as_str());
        let ids = match &self.pool {
            Pool::Sqlite(pool) => sqlx::query_scalar_with(text, values).fetch_all(pool).await,
            Pool::Postgres { pool, .. } => {
                sqlx::query_scalar_with(text, values).fetch_all(pool).await
            }
        };
        let ids = ids.unwrap_or_else(|error| panic!("{error}\n{sql}"));
        (sql, ids)
    }

    /// Returns whether some rows were selected and some were not.
    pub async fn agrees(
        &self,
        condition: Condition,
        can: impl Fn(&Item) -> bool,
        case: impl Debug,
    ) -> bool {
        let mut select = Query::select();
        select.column("id").from_as("items", "i").cond_where(condition).order_by("id", Order::Asc);
        let (sql, selected) = self.ids(&select).await;
        for row in &self.rows {
            assert_eq!(
                selected.binary_search(&row.id).is_ok(),
                can(row),
                "{case:?}\n{row:?}\n{sql}"
            );
        }
        (1..self.rows.len()).contains(&selected.len())
    }
}
