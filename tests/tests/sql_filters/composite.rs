//! A membership on one row selects it by all the columns of its id.

use permdock_core::{filter::Dialect, prelude::*, sql_filter};
use sea_query::{Query, SqliteQueryBuilder};
use sea_query_sqlx::SqlxBinder;

struct User {
    id: i64,
}

struct Bill {
    project: String,
    number: i64,
}

define_permissions! {
    principal: User { id: id, roles: none },
    roles: [Viewer],
    bill: Bill { id: (project, number), actions: [Read] },
}

#[policy]
fn bills() {
    allow(bill::Read).to(Role::Viewer);
}

#[tokio::test]
async fn each_part_of_an_id_must_match() {
    let pool = sqlx::SqlitePool::connect("sqlite::memory:").await.unwrap();
    let rows = [("web", 1), ("web", 2), ("app", 1), ("app", 2), ("a/b", 3), ("a%2Fb", 3)];
    sqlx::raw_sql("CREATE TABLE bills (project TEXT, number INTEGER)")
        .execute(&pool)
        .await
        .unwrap();
    for (project, number) in rows {
        let insert = sqlx::query("INSERT INTO bills VALUES ($1, $2)");
        insert.bind(project).bind(number).execute(&pool).await.unwrap();
    }
    let ids = ["web/1", "app/2", "a%2Fb/3", "web", "web/2/2", "app/01", "a/b/3"];
    let memberships =
        ids.map(|id| Membership::untenanted().row(bill::All, id).roles([Role::Viewer]));
    let ann = Subject::new(User { id: 1 }).with_memberships(memberships);

    let condition = sql_filter!(bill::Read, "bills").condition(&ann, Dialect::Sqlite).unwrap();
    let (sql, values) = Query::select()
        .columns(["project", "number"])
        .from("bills")
        .cond_where(condition)
        .build_sqlx(SqliteQueryBuilder);
    let query = sqlx::query_as_with(sqlx::AssertSqlSafe(sql), values);
    let selected: Vec<(String, i64)> = query.fetch_all(&pool).await.unwrap();

    let rows = rows.map(|(project, number)| Bill { project: project.into(), number });
    let allowed = rows.into_iter().filter(|row| ann.can(bill::Read, row));
    assert_eq!(selected, Vec::from_iter(allowed.map(|row| (row.project, row.number))));
    assert_eq!(selected, [("web".into(), 1), ("app".into(), 2), ("a/b".into(), 3)]);
}
