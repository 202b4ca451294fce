//! The evidence of several signatures that are voided at once.

use permdock_approvals::store::Store;
use permdock_approvals::{Leaver, MemoryStore, PermDock, SqliteStore};
use permdock_core::prelude::*;
use serde_json::{Value, json};

use crate::stores::bank::{PATIENCE, asked};
use permdock_tests::database::{PostgresDatabase, SqliteFile};

pub struct User {
    name: &'static str,
    login: &'static str,
    org: &'static str,
    role: Role,
}

define_permissions! {
    principal: User { id: name, issuer: login, tenant: org, roles: role },
    roles: [Teller, Manager],
    vault { collection: [Open(u64)] },
}

#[policy]
fn vaults() {
    allow(vault::Open).to(Role::Teller).approval(by(Role::Manager).quorum(4));
}

fn person(name: &'static str, login: &'static str, role: Role) -> Subject {
    Subject::new(User { name, login, org: "acme", role }).human()
}

/// One id from two issuers gives a request two signatures, and one leaver names both.
async fn each_is_recorded(store: impl Store + Clone) {
    let bank: PermDock<All> =
        PermDock::builder().store(store.clone()).deadline(PATIENCE).build().unwrap();
    let signed = async |vault: u64, signers: &[(&'static str, &'static str)]| {
        let tess = person("tess", "staff", Role::Teller);
        let id = asked(bank.enforce(&tess, vault::Open, &vault).await).id;
        for &(name, login) in signers {
            bank.approve(&person(name, login, Role::Manager), id, None).await.unwrap();
        }
        id
    };
    let pending = signed(1, &[("lee", "staff"), ("ann", "staff"), ("lee", "partner")]).await;
    let approved =
        signed(2, &[("lee", "partner"), ("bob", "staff"), ("lee", "staff"), ("cy", "staff")]).await;
    // An earlier void must be neither recorded again nor mistaken for a new one.
    for (leaver, changed) in [("ann", 1), ("lee", 2), ("lee", 0)] {
        assert_eq!(bank.void_signatures_of(&Leaver::new(leaver)).await.unwrap(), changed);
    }

    let recorded = permdock_tests::stores::entries(&store).await;
    assert_eq!(recorded.len(), 16);
    let recorded: Vec<Value> = recorded
        .into_iter()
        .map(|entry| json!([entry["request"], entry["type"], entry["by"]]))
        .collect();
    let voided = |request, id: &str, issuer: &str| json!([request, "approval.voided", { "id": id, "issuer": issuer }]);
    let expected = [
        voided(pending, "ann", "staff"),
        voided(pending, "lee", "staff"),
        voided(pending, "lee", "partner"),
        voided(approved, "lee", "partner"),
        voided(approved, "lee", "staff"),
        json!([approved, "approval.cancelled", null]),
    ];
    assert_eq!(recorded[10..], expected);
}

#[tokio::test]
async fn in_memory() {
    each_is_recorded(MemoryStore::default()).await;
}

#[tokio::test]
async fn on_sqlite() {
    let file = SqliteFile::create().await;
    each_is_recorded(SqliteStore::open(&file.url).await.unwrap()).await;
}

#[tokio::test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn on_postgres() {
    let database = PostgresDatabase::create().await;
    each_is_recorded(database.store().await).await;
}
