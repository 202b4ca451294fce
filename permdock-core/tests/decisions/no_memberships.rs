//! Under `roles: none`, a subject that was given no memberships is a member of no tenant.

use permdock_approvals::{MemoryStore, PermDock, Refusal};
use permdock_core::filter::Dialect;
use permdock_core::prelude::*;
use permdock_core::sql_filter;

use crate::support::said;

struct User {
    id: u32,
    org: i64,
}

struct Doc {
    id: i64,
    org: i64,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: none },
    doc: Doc { id: id, tenant: org, actions: [Read, Publish], collection: [List] },
    service { collection: [Ping] },
}

#[policy]
fn docs() {
    allow([doc::Read, doc::List]).to(authenticated());
    allow(doc::Publish).to(authenticated()).approval(human());
    allow(service::Ping).to(authenticated()).limit(quota(1, "1h").per_tenant());
}

const DOC: Doc = Doc { id: 1, org: 7 };

fn stranger() -> Subject {
    Subject::new(User { id: 1, org: 7 }).human()
}

fn member(id: u32) -> Subject {
    Subject::new(User { id, org: 7 }).human().with_memberships([Membership::of(7)])
}

#[test]
fn it_gains_no_rows_by_naming_a_tenant() {
    for subject in [stranger(), stranger().with_all_scopes(), stranger().with_elevations([])] {
        assert_eq!(said(subject.decide(doc::Read, &DOC)), "no-membership");
        assert!(!subject.can(doc::List, ()));
    }
    assert!(member(2).can(doc::Read, &DOC));
}

#[test]
fn its_list_filter_is_that_of_a_non_member() {
    let filter = sql_filter!(doc::Read, "docs");
    let rows = |subject| filter.condition(&subject, Dialect::Sqlite).unwrap();
    assert_eq!(rows(stranger()), rows(stranger().with_memberships([])));
    assert_ne!(rows(stranger()), rows(member(2)));
}

#[tokio::test]
async fn it_answers_no_request() {
    let permdock = PermDock::new(MemoryStore::new());
    let refusal = permdock.enforce(&member(2), doc::Publish, &DOC).await;
    let Err(Refusal::ApprovalRequired(request)) = refusal else { panic!("{refusal:?}") };
    assert!(permdock.approve(&stranger(), request.id, None).await.is_err());
    assert!(permdock.approve(&member(3), request.id, None).await.is_ok());
}

#[tokio::test]
async fn it_drains_no_tenants_quota() {
    let builder = PermDock::builder().store(MemoryStore::new());
    let permdock = builder.clock(|| jiff::Timestamp::UNIX_EPOCH).build().unwrap();
    assert!(permdock.enforce(&stranger(), service::Ping, ()).await.is_ok());
    assert!(permdock.enforce(&member(2), service::Ping, ()).await.is_ok());
    assert!(permdock.enforce(&member(3), service::Ping, ()).await.is_err());
}
