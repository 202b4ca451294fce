//! A record that was changed behind the handle's back never lets a call run.

use permdock_approvals::store::Record;
use permdock_approvals::store::{Put, Write, Written};
use permdock_approvals::{Paging, Request};
use serde_json::{Value, json};

use crate::requests::policy::*;
use crate::requests::world::{World, answer, asked, outcome};

on_every_store!(
    a_damaged_record_is_an_outage,
    weakened_terms_do_not_run_the_call,
    an_unreadable_record_hides_no_other,
    a_request_stored_without_its_tenant_member_has_one,
);

type Edit = fn(&mut Value);

/// Asks to release bill `id`, has Bob sign, and edits the stored document.
async fn edited(world: &World, id: u32, status: &str, edit: Edit) -> Request {
    let request = asked(world.enforce(&alice(), bill::Release, &Bill { id, ..bill() }).await);
    world.sign(&finance("bob"), &request).await;
    let record = world.store.get(&request.id.to_string()).await.unwrap().unwrap();
    let revision = record.revision + 1;
    let mut document: Value = serde_json::from_str(&record.document).unwrap();
    document["bookkeeping"]["revision"] = json!(revision);
    document["request"]["status"] = json!(status);
    edit(&mut document);
    let record =
        Record { revision, status: status.into(), document: document.to_string(), ..record };
    let write = Write { put: Some(Put { record: &record, cap: None }), ..Write::default() };
    assert_eq!(world.store.write(write).await.unwrap(), Written::Done(None));
    request
}

async fn resume(world: &World, id: u32, request: &Request) -> String {
    outcome(world.resume(&alice(), bill::Release, &Bill { id, ..bill() }, request.token).await)
}

fn stage(document: &mut Value) -> &mut Value {
    &mut document["request"]["approvers"]["stages"][0]
}

fn add_signature(document: &mut Value, by: &str) {
    let mut signature = document["request"]["approvals"][0].clone();
    signature["by"] = json!(by);
    document["request"]["approvals"].as_array_mut().unwrap().push(signature);
    document["bookkeeping"]["eligible"] = json!([[0], [0]]);
}

/// Version 0.1 kept the tenant only in the bookkeeping.
async fn a_request_stored_without_its_tenant_member_has_one(world: World) {
    let older: Edit = |doc| _ = doc["request"].as_object_mut().unwrap().remove("tenant");
    let request = edited(&world, 1, "pending", older).await;
    assert_eq!(json!(world.request(&alice(), request.id).await.unwrap())["tenant"], "acme");
}

async fn a_damaged_record_is_an_outage(world: World) {
    let untouched = edited(&world, 0, "pending", |_| ()).await;
    assert_eq!(world.sign(&finance("carol"), &untouched).await, "approved");

    let edits: [(&str, &str, Edit); 15] = [
        ("quorum 0", "pending", |doc| stage(doc)["quorum"] = json!(0)),
        ("approved with quorum 0", "approved", |doc| stage(doc)["quorum"] = json!(0)),
        ("no stages", "approved", |doc| doc["request"]["approvers"]["stages"] = json!([])),
        ("no approvers", "pending", |doc| stage(doc)["by"] = json!([])),
        ("unknown requirement", "pending", |doc| stage(doc)["by"] = json!([{ "mfa": true }])),
        ("short of its quorum", "approved", |_| ()),
        ("one signer twice", "approved", |doc| add_signature(doc, "bob")),
        ("signed by its requester", "approved", |doc| add_signature(doc, "alice")),
        ("no such stage", "pending", |doc| doc["bookkeeping"]["eligible"] = json!([[1]])),
        ("newer format", "pending", |doc| doc["request"]["v"] = json!(2)),
        ("other status", "rejected", |doc| doc["request"]["status"] = json!("pending")),
        ("other tenant", "pending", |doc| doc["bookkeeping"]["tenant"] = json!("globex")),
        ("other generation", "pending", |doc| doc["bookkeeping"]["generation"] = json!(-1)),
        ("later", "pending", |doc| doc["request"]["expiresAt"] = json!("2099-01-01T00:00:00Z")),
        ("not a request", "approved", |doc| *doc = json!("approved")),
    ];
    let mut accepted = Vec::new();
    for (id, (name, status, edit)) in (1..).zip(edits) {
        let request = edited(&world, id, status, edit).await;
        let results = [
            world.sign(&finance("carol"), &request).await,
            resume(&world, id, &request).await,
            outcome(world.enforce(&alice(), bill::Release, &Bill { id, ..bill() }).await),
        ];
        if results != ["unavailable"; 3] {
            accepted.push((name, results));
        }
    }
    assert!(accepted.is_empty(), "{accepted:#?}");
}

async fn weakened_terms_do_not_run_the_call(world: World) {
    let lowered = edited(&world, 1, "approved", |doc| stage(doc)["quorum"] = json!(1)).await;
    assert_eq!(resume(&world, 1, &lowered).await, "unavailable");

    let widened = edited(&world, 2, "pending", |doc| stage(doc)["by"] = json!([{}])).await;
    world.sign(&person("victor", &[]), &widened).await;
    assert_eq!(resume(&world, 2, &widened).await, "unavailable");
}

async fn an_unreadable_record_hides_no_other(world: World) {
    let damaged = edited(&world, 1, "pending", |doc| *doc = Value::Null).await;
    let intact = world.release().await;
    assert_eq!(answer(world.request(&alice(), damaged.id).await), "unavailable");
    let page = world
        .pending(&finance("carol"), Paging { limit: 1, cursor: None, newest_first: false })
        .await
        .unwrap();
    assert_eq!(page.items, [intact]);
}
