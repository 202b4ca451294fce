//! A list filter over 1,000,000 rows, beside the query that a person would write.

use std::cell::RefCell;
use std::hint::black_box;

use permdock_core::filter::Dialect;
use permdock_core::prelude::*;
use permdock_core::sql_filter;
use sea_query::{PostgresQueryBuilder, Query, SqliteQueryBuilder, Value, Values};
use sea_query_sqlx::{SqlxBinder, SqlxValues};
use sqlx::{AssertSqlSafe, Row};

use crate::database::{Bare, Kind};
use crate::report::{Target, ratio, time};
use crate::timing::{race, race_for};
use crate::{Result, runtime};

const BUILDS: usize = 10_000;
/// Many short rounds, since a query takes about as long as a disturbance.
const ROUNDS: usize = 501;

struct User {
    id: i64,
    org: &'static str,
    role: Role,
}

struct Doc {
    id: i64,
    org: String,
    author: i64,
    public: bool,
    secrecy: Option<i64>,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: role },
    roles: [Member, Guest],
    doc: Doc { id: id, tenant: org, actions: [Read] },
}

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated()).when(|doc, user| doc.author == user.id);
    allow(doc::Read).to(Role::Member).when(|doc, _| doc.public);
    deny(doc::Read).when(|doc, _| doc.secrecy > Some(3));
}

/// 100 tenants of 10,000 rows, each with 97 authors.
const FILL: [&str; 5] = [
    "CREATE TABLE docs (id BIGINT PRIMARY KEY, org TEXT NOT NULL, author BIGINT NOT NULL, public BOOLEAN NOT NULL, secrecy BIGINT)",
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
     INSERT INTO docs SELECT i, 'org' || (i % 100), i % 100 * 100 + i % 97, i % 11 = 0, NULLIF(i % 7, 0) FROM n",
    "CREATE INDEX index_by_org ON docs (org, id)",
    "CREATE INDEX index_by_author ON docs (author)",
    "ANALYZE docs",
];

type Statement = (String, SqlxValues);

fn filtered(subject: &Subject, dialect: Dialect) -> Statement {
    let condition = sql_filter!(doc::Read, "docs")
        .condition(subject, dialect)
        .expect("it has only numbers and text");
    let mut select = Query::select();
    select.column("id").from("docs").cond_where(condition);
    match dialect {
        Dialect::Postgres => select.build_sqlx(PostgresQueryBuilder),
        Dialect::Sqlite => select.build_sqlx(SqliteQueryBuilder),
    }
}

fn by_hand(whose: &str) -> Statement {
    let sql = format!(
        "SELECT id FROM docs WHERE org = $1 AND {whose} AND (secrecy IS NULL OR secrecy <= 3)"
    );
    (sql, SqlxValues(Values(vec![Value::from("org7"), Value::from(742_i64)])))
}

pub fn run(kind: Kind) -> Result {
    let dialect = match kind {
        Kind::Sqlite => Dialect::Sqlite,
        Kind::Postgres => Dialect::Postgres,
    };
    let runtime = runtime()?;
    let (_, mut bare) = runtime.block_on(kind.empty("filter"))?;
    for statement in FILL {
        runtime.block_on(bare.run(statement))?;
    }
    let bare = RefCell::new(bare);
    let select = |statement| runtime.block_on(ids(&mut bare.borrow_mut(), statement));
    let plan = |statement| runtime.block_on(indexes(&mut bare.borrow_mut(), statement));

    for (role, whose) in [(Role::Member, "(author = $2 OR public)"), (Role::Guest, "author = $2")] {
        let subject = Subject::new(User { id: 742, org: "org7", role });
        let (ours, theirs) = (|| filtered(&subject, dialect), || by_hand(whose));
        let (mut rows, mut expected) = (select(ours())?, select(theirs())?);
        rows.sort_unstable();
        expected.sort_unstable();
        assert_eq!(rows, expected);

        let [filter, hand] = race_for(
            ROUNDS,
            1,
            [&mut || drop(select(ours()).expect("the database answers")), &mut || {
                drop(select(theirs()).expect("the database answers"))
            }],
        );
        time(&format!("{role}, {} rows: build the filter and run it", rows.len()), filter);
        time(&format!("{role}: the hand-written query"), hand);
        ratio(&format!("{role}: filter / hand-written"), filter / hand, Target::AtMost(1.1));
        let (used, expected) = (plan(ours())?, plan(theirs())?);
        assert!(!used.is_empty() && used == expected, "the plans use {used:?} and {expected:?}");
        println!("  both plans use {}", used.join(" and "));

        let condition = || sql_filter!(doc::Read, "docs").condition(black_box(&subject), dialect);
        let [condition, statement] = race(
            BUILDS,
            [&mut || (0..BUILDS).for_each(|_| drop(black_box(condition()))), &mut || {
                (0..BUILDS).for_each(|_| drop(black_box(ours())))
            }],
        );
        time("building the condition", condition);
        time("the same, with the statement's text", statement);
    }
    runtime.block_on(bare.into_inner().run("DROP TABLE docs"))
}

async fn ids(bare: &mut Bare, (sql, values): Statement) -> Result<Vec<i64>> {
    let sql = AssertSqlSafe(sql);
    Ok(match bare {
        Bare::Sqlite(connection) => {
            sqlx::query_scalar_with(sql, values).fetch_all(connection).await?
        }
        Bare::Postgres(connection) => {
            sqlx::query_scalar_with(sql, values).fetch_all(connection).await?
        }
    })
}

/// The indexes that a statement's plan names.
async fn indexes(bare: &mut Bare, (sql, values): Statement) -> Result<Vec<String>> {
    let steps: Vec<String> = match bare {
        Bare::Sqlite(connection) => {
            let query =
                sqlx::query_with(AssertSqlSafe(format!("EXPLAIN QUERY PLAN {sql}")), values);
            query.fetch_all(connection).await?.iter().map(|step| step.get("detail")).collect()
        }
        Bare::Postgres(connection) => {
            sqlx::query_scalar_with(AssertSqlSafe(format!("EXPLAIN {sql}")), values)
                .fetch_all(connection)
                .await?
        }
    };
    let words = steps.iter().flat_map(|step| step.split_whitespace());
    Ok(words.filter(|word| word.starts_with("index_")).map(str::to_owned).collect())
}
