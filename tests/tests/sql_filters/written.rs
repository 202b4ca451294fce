//! The SQL itself, and what cannot be written.

use std::fmt;

use permdock_core::filter::{Dialect, FilterError};
use permdock_core::prelude::*;
use permdock_core::sql_filter;
use sea_query::{Condition, Expr, PostgresQueryBuilder, Query, Value};

struct User {
    id: i64,
    org: i64,
    roles: Vec<Role>,
    marks: Vec<Mark>,
}

#[derive(Clone, PartialEq)]
struct Mark(Option<Vec<u8>>);

impl From<Mark> for Value {
    fn from(mark: Mark) -> Self {
        Self::Bytes(mark.0)
    }
}

/// Prints, and cannot be parsed.
struct Serial(i64);

impl fmt::Display for Serial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

struct Post {
    id: Serial,
    org: i64,
    author: i64,
    public: bool,
    rank: Option<i64>,
    mark: Mark,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Writer, Admin],
    post: Post { id: id, tenant: org, actions: [Read, Edit, Sort] },
}

#[policy]
fn posts() {
    allow(post::Read).to(Role::Writer);
    allow(post::Read).to(anyone()).when(|post, _| post.public);
    allow(post::Edit).to(Role::Writer).when(|post, user| post.author == user.id);
    allow(post::Edit).to(Role::Admin);
    deny(post::Edit).when(|post, _| post.public || post.rank > Some(5));
    allow(post::Sort).to(Role::Writer).when(|post, user| user.marks.contains(&post.mark));
}

fn holding(roles: &[Role], marks: Vec<Mark>) -> Subject {
    Subject::new(User { id: 1, org: 7, roles: roles.to_vec(), marks })
}

fn text(condition: Result<Condition, FilterError>) -> String {
    let (sql, _) = Query::select().cond_where(condition.unwrap()).build(PostgresQueryBuilder);
    sql.split_once("WHERE ").unwrap().1.replace('"', "")
}

#[test]
fn constants_fold_and_only_options_are_guarded() {
    let edit = |roles| {
        text(sql_filter!(post::Edit, "p").condition(&holding(roles, vec![]), Dialect::Postgres))
    };
    assert_eq!(
        edit(&[Role::Writer]),
        "p.org = $1 AND p.author = $2 AND p.public = FALSE AND (p.rank IS NULL OR p.rank <= $3)"
    );
    assert_eq!(
        edit(&[Role::Writer, Role::Admin]),
        "p.org = $1 AND p.public = FALSE AND (p.rank IS NULL OR p.rank <= $2)"
    );
    assert_eq!(edit(&[]), "FALSE");
}

#[test]
fn a_field_may_be_renamed_or_in_another_table() {
    let read =
        sql_filter!(post::Read, "p", { public: "is_public", org: Expr::col(("blogs", "org_id")) });
    let writer = holding(&[Role::Writer], vec![]);
    assert_eq!(
        text(read.condition(&writer, Dialect::Postgres)),
        "blogs.org_id = $1 OR p.is_public = TRUE"
    );
    assert_eq!(
        text(read.condition(&Subject::anonymous(), Dialect::Postgres)),
        "p.is_public = TRUE"
    );
}

#[test]
fn what_only_a_value_can_reveal_is_an_error() {
    let sort =
        |subject| sql_filter!(post::Sort, "p").condition(&subject, Dialect::Sqlite).unwrap_err();
    let null = sort(holding(&[Role::Writer], vec![Mark(None)]));
    assert!(matches!(null, FilterError::InexactValue(name) if name.ends_with("Mark")));
    let many = (0..30_000_u32).map(|n| Mark(Some(n.to_be_bytes().into()))).collect();
    assert_eq!(sort(holding(&[Role::Writer], many)), FilterError::TooManyParameters(30_001));
    let shared = Membership::of(7).row(post::All, 3).roles([Role::Writer]);
    let confined = holding(&[], vec![Mark(Some(vec![1]))]).with_memberships([shared]);
    assert_eq!(sort(confined), FilterError::UnreadableScope("id"));
}
