//! A stored relation, given as SQL, selects the rows that the handle would grant.

use permdock_approvals::relations::{Holder, Lookup, RelationSource, async_trait};
use permdock_approvals::{BoxError, PermDock};
use permdock_core::prelude::*;
use permdock_core::{Identity, sql_filter};
use sea_query::{Expr, ExprTrait, Query};

use crate::table::Table;

struct User {
    id: i64,
    org: i64,
    roles: Vec<Role>,
}

struct Folder {
    id: i64,
}

struct Doc {
    id: i64,
    org: i64,
    author: i64,
    folder: Option<i64>,
    locked: bool,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Admin],
    folder: Folder { id: id, tenant: none, relations: [Owner] },
    doc: Doc {
        id: id,
        tenant: org,
        actions: [Read],
        links: [home: folder = row.folder],
        relations: [Editor = row.author | home.Owner, Viewer = stored | Editor, Barred, Watched],
    },
}

#[policy]
fn docs() {
    allow(doc::Read).to(Role::Admin);
    allow(doc::Read).to(relation(doc::Viewer)).when(|doc, _| !doc.locked);
    deny(doc::Read).to(relation(doc::Barred));
    ask(doc::Read).to(all_of([Role::Admin, relation(doc::Watched)])).approval(human());
}

/// A relation's name, its row and who holds it.
#[derive(Clone)]
struct Shares(Vec<(&'static str, i64, i64)>);

#[async_trait]
impl RelationSource for Shares {
    async fn holders(
        &self,
        _: &Identity,
        lookups: &[Lookup],
    ) -> Result<Vec<Vec<Holder>>, BoxError> {
        let holders = |lookup: &Lookup| {
            let shares = self.0.iter();
            let asked = shares
                .filter(|(name, row, _)| *name == lookup.name && row.to_string() == lookup.id);
            asked.map(|(_, _, holder)| Holder::id(holder)).collect()
        };
        Ok(lookups.iter().map(holders).collect())
    }
}

fn shared(column: &'static str, name: &str, user: &User) -> Expr {
    let mut rows = Query::select();
    rows.column("target").from("shares");
    rows.and_where(Expr::col("name").eq(name)).and_where(Expr::col("holder").eq(user.id));
    Expr::col(("docs", column)).in_subquery(rows)
}

pub async fn stored_relations_agree_with_the_handle(table: &Table) {
    let mut rng = fastrand::Rng::with_seed(3);
    let docs = Vec::from_iter((0..80).map(|id| Doc {
        id,
        org: rng.i64(0..2),
        author: rng.i64(0..8),
        folder: rng.bool().then(|| rng.i64(0..6)),
        locked: rng.u8(..5) == 0,
    }));
    let mut shares = Shares(Vec::new());
    let mut sql = String::from(
        "CREATE TABLE docs (id BIGINT, org BIGINT, author_id BIGINT, folder BIGINT, locked BOOLEAN);
         CREATE TABLE shares (name TEXT, target BIGINT, holder BIGINT);
         -- A NULL among them makes `IN` NULL on every other row.
         INSERT INTO shares VALUES ('barred', NULL, 0), ('watched', NULL, 1), ('viewer', NULL, 2);",
    );
    for (name, rows, count) in
        [("viewer", 80, 80), ("barred", 80, 60), ("watched", 80, 60), ("owner", 6, 8)]
    {
        for _ in 0..count {
            let (row, holder) = (rng.i64(0..rows), rng.i64(0..4));
            shares.0.push((name, row, holder));
            sql += &format!("INSERT INTO shares VALUES ('{name}', {row}, {holder});");
        }
    }
    for Doc { id, org, author, folder, locked } in &docs {
        let folder = folder.map_or("NULL".to_owned(), |folder| folder.to_string());
        sql += &format!("INSERT INTO docs VALUES ({id}, {org}, {author}, {folder}, {locked});");
    }
    table.execute(sql).await;

    let readable = sql_filter!(
        doc::Read, "docs", { author: "author_id" },
        doc::Barred => |user| shared("id", "barred", user),
        doc::Viewer => |user| shared("id", "viewer", user),
        doc::Editor => |user| shared("folder", "owner", user),
        doc::Watched => |user| shared("id", "watched", user),
    );
    let store = permdock_approvals::MemoryStore::new();
    let permdock = PermDock::builder().store(store).relations(shares).build().unwrap();
    let checks = Vec::from_iter(docs.iter().map(|doc| Check::new(doc::Read, doc)));
    let users = (0..4).flat_map(|id| {
        [vec![], vec![Role::Admin]].map(|roles| Subject::new(User { id, org: id % 2, roles }))
    });
    for subject in users.chain([Subject::anonymous()]) {
        let informed = permdock.inform(&subject, &checks).await.unwrap();
        let granted = Vec::from_iter(informed.filter(doc::Read, &docs).map(|doc| doc.id));
        let condition = readable.condition(&subject, table.dialect).unwrap();
        let (sql, selected) = table.select("docs", condition).await;
        assert_eq!(selected, granted, "{sql}");
        assert_eq!(granted.is_empty(), subject.principal().is_none());
    }
}
