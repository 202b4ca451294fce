//! The exported suite passes each store, and fails broken ones.

use permdock_approvals::store::suite::{self, Problem, Rule, Violation};
use permdock_approvals::{MemoryStore, SqliteStore};
use permdock_tests::{FaultyStore, Health};

use crate::stores::wrapped::{Twist, Wrapped};
use permdock_tests::database::{PostgresDatabase, SqliteFile};

#[tokio::test(flavor = "multi_thread")]
async fn memory_keeps_the_contract() {
    let store = MemoryStore::new();
    suite::check(store.clone(), store.clone()).await.unwrap();
    assert_eq!(suite::check(store.clone(), store).await.unwrap_err().rule, Rule::StartsEmpty);
}

#[tokio::test(flavor = "multi_thread")]
async fn sqlite_keeps_the_contract() {
    let file = SqliteFile::create().await;
    let open = async || SqliteStore::open(&file.url).await.unwrap();
    suite::check(open().await, open().await).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn postgres_keeps_the_contract() {
    let database = PostgresDatabase::create().await;
    suite::check(database.store().await, database.store().await).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn postgres_keeps_the_contract_whatever_its_defaults() {
    let database = PostgresDatabase::create().await;
    database.set("default_transaction_isolation = 'serializable'").await;
    database.set("synchronous_commit = off").await;
    suite::check(database.store().await, database.store().await).await.unwrap();
}

async fn violation(twist: Twist) -> Violation {
    let store = Wrapped { inner: MemoryStore::new(), twist };
    suite::check(store.clone(), store).await.unwrap_err()
}

#[tokio::test]
async fn a_broken_store_is_told_which_rule_it_broke() {
    for (twist, rule) in [
        (Twist::RacyUpdates, Rule::RacingUpdates),
        (Twist::RacyCharges, Rule::RacingCharges),
        (Twist::RacyCap, Rule::RacingCap),
        (Twist::ChargesFirst, Rule::Atomicity),
    ] {
        let violation = violation(twist).await;
        assert_eq!(violation.rule, rule, "{violation}");
        assert!(matches!(violation.problem, Problem::Wrong { .. }), "{violation}");
    }
}

#[tokio::test]
async fn a_panic_becomes_a_violation() {
    let violation = violation(Twist::Panics).await;
    assert!(matches!(
        violation,
        Violation { rule: Rule::Counters, problem: Problem::Panicked(_), .. }
    ));
}

#[tokio::test(start_paused = true)]
async fn errors_and_hangs_become_violations() {
    for (health, problem) in [
        (Health::Down("disk full"), "disk full"),
        (Health::Hanging, "it did not finish within 60s"),
    ] {
        let store = FaultyStore::<MemoryStore>::default();
        store.writes.set(health);
        let violation = suite::check(store.clone(), store).await.unwrap_err();
        assert_eq!(violation.to_string(), format!("the store broke the rule Lists: {problem}"));
    }
}
