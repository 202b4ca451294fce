//! Broken glass and activations are in the evidence before they take effect, with no sink set up.

use permdock_approvals::PermDock;
use permdock_core::prelude::*;
use permdock_tests::{Framework, Health, on_both};
use serde_json::{Value, json};

use super::depot::{Depot, Running};

on_both! {
    broken_glass_is_recorded_before_the_handler_starts,
    what_cannot_be_recorded_does_not_run,
    a_rollback_does_not_erase_the_record,
    an_activation_is_recorded,
}

/// The entries of an export that verifies.
pub async fn evidence(depot: &Depot) -> Vec<Value> {
    permdock_tests::stores::entries(&depot.store.inner).await
}

async fn broken_glass_is_recorded_before_the_handler_starts(framework: Framework) {
    let app = Running::start(framework).await;
    app.post("/parcels/1/open").by("alice").await.expect(403);
    app.depot.work.set(Health::Held);
    let opening = tokio::spawn(
        app.post("/parcels/1/open").by("alice").header("x-emergency", "it drips").into_future(),
    );
    app.depot.work.is_holding().await;
    let entries = evidence(&app.depot).await;
    let expected = json!({
        "v": 2,
        "id": entries[0]["id"],
        "type": "access.break-glass",
        "at": app.depot.clock.now(),
        "tenant": "acme",
        "permission": "parcel.open",
        "row": "1",
        "by": { "id": "alice", "issuer": null, "actor": null },
        "reason": "it drips",
        "request": null,
        "membership": null,
    });
    assert_eq!(entries, [expected]);
    app.depot.work.set(Health::Up);
    opening.await.unwrap().expect(200);
}

async fn what_cannot_be_recorded_does_not_run(framework: Framework) {
    let app = Running::start(framework).await;
    let open = |reason: &str| app.post("/parcels/1/open").by("alice").header("x-emergency", reason);
    open(&"x".repeat(2_001)).await.problem(400, "validation");
    app.depot.store.writes.set(Health::Down("the disk is full"));
    open("it drips").await.blank(503);
    app.post("/elevate").by("alice").json(json!({ "justification": "audit" })).await.blank(503);
    assert_eq!(app.depot.seen().started, []);
}

async fn a_rollback_does_not_erase_the_record(framework: Framework) {
    let app = Running::start(framework).await;
    app.post("/parcels/1/peek").by("alice").header("x-emergency", "it drips").await.expect(200);
    let [entry] = &evidence(&app.depot).await[..] else { panic!("not one entry") };
    assert_eq!(entry["type"], "access.break-glass");
}

async fn an_activation_is_recorded(framework: Framework) {
    let app = Running::start(framework).await;
    app.post("/elevate")
        .by("alice")
        .json(json!({ "justification": "audit", "seconds": 60 }))
        .await
        .expect(200);
    let [entry] = &evidence(&app.depot).await[..] else { panic!("not one entry") };
    assert_eq!((&entry["type"], &entry["reason"]), (&json!("access.activated"), &json!("audit")));
    let until = app.depot.clock.now().as_second() + 60;
    assert_eq!(
        entry["membership"],
        json!({ "tenant": "acme", "roles": ["admin"], "until": until, "via": "elevated" })
    );
}

#[test]
fn a_policy_that_can_break_the_glass_needs_a_store() {
    struct User {
        id: u64,
    }

    define_permissions! {
        principal: User { id: id },
        vault { collection: [Open] },
    }

    #[policy]
    fn vaults() {
        break_glass(vault::Open).to(authenticated()).purposes(["fire"]);
    }

    let error = PermDock::<All>::builder().build().unwrap_err().to_string();
    assert!(error.contains("break_glass") && error.contains(".store("), "{error}");
}
