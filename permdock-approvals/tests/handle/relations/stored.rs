//! What relations from the source mean.

use permdock_approvals::Refusal;
use permdock_approvals::relations::Holder;
use permdock_core::prelude::*;

use crate::relations::world::*;

#[tokio::test]
async fn a_relation_is_for_one_principal_on_one_row_until_it_is_removed() {
    let (world, ann) = (World::new(), user("ann"));
    world.tuples.insert("doc", 1, "viewer", Holder::id("ann"));
    world.tuples.insert("folder", 2, "viewer", Holder::id("ann"));

    assert_eq!(world.enforce(&ann, doc::Read, &doc(1)).await, GRANTED);
    assert_eq!(world.enforce(&ann, doc::Edit, &doc(1)).await, UNRELATED);
    assert_eq!(world.enforce(&ann, doc::Read, &doc(2)).await, UNRELATED);
    assert_eq!(world.enforce(&user("bob"), doc::Read, &doc(1)).await, UNRELATED);

    world.tuples.remove("doc", 1, "viewer", &Holder::id("ann"));
    assert_eq!(world.enforce(&ann, doc::Read, &doc(1)).await, UNRELATED);
}

#[tokio::test]
async fn a_relation_includes_those_that_it_lists() {
    let (world, ann) = (World::new(), user("ann"));
    world.tuples.insert("doc", 1, "editor", Holder::id("ann"));
    assert_eq!(world.enforce(&ann, doc::Read, &doc(1)).await, GRANTED);
    assert_eq!(world.enforce(&ann, doc::Edit, &doc(1)).await, GRANTED);
    assert_eq!(world.enforce(&ann, doc::Delete, &doc(1)).await, UNRELATED);
}

#[tokio::test]
async fn links_lead_from_fields_and_from_the_source() {
    let (world, ann) = (World::new(), user("ann"));
    world.nest([10, 11, 12]);
    world.tuples.insert("folder", 12, "viewer", Holder::id("ann"));
    world.tuples.insert("doc", 2, "shortcut", Holder::id(99));
    world.tuples.insert("doc", 2, "shortcut", Holder::id(11));

    assert_eq!(world.enforce(&ann, doc::Read, &doc_in(1, 10)).await, GRANTED);
    assert_eq!(world.enforce(&ann, doc::Read, &doc(2)).await, GRANTED);
    assert_eq!(world.enforce(&ann, doc::Edit, &doc_in(1, 10)).await, UNRELATED);

    world.tuples.insert("folder", 10, "viewer", Holder::id("bob"));
    assert_eq!(world.enforce(&user("bob"), doc::Read, &doc_in(1, 11)).await, UNRELATED);
}

#[tokio::test]
async fn a_field_is_read_from_the_row_at_hand_and_otherwise_from_the_source() {
    let (world, ann) = (World::new(), user("ann"));
    world.nest([9, 10]);
    world.tuples.insert("folder", 10, "owner", Holder::id("ann"));
    assert_eq!(world.enforce(&ann, doc::Read, &doc_in(1, 9)).await, GRANTED);

    for id in [9, 10] {
        let bare = Folder { id, owner: None, parent: None };
        assert_eq!(world.enforce(&ann, folder::Open, &bare).await, UNRELATED);
    }
}

#[tokio::test]
async fn groups_nest() {
    let (world, ann) = (World::new(), user("ann"));
    world.tuples.insert("folder", 10, "viewer", members(1));
    world.tuples.insert("team", 1, "member", members(2));
    world.tuples.insert("team", 1, "member", members(2));
    world.tuples.insert("team", 2, "member", members(3));
    world.tuples.insert("team", 3, "member", Holder::id("ann"));
    assert_eq!(world.enforce(&ann, doc::Read, &doc_in(1, 10)).await, GRANTED);
    assert_eq!(world.enforce(&user("bob"), doc::Read, &doc_in(1, 10)).await, UNRELATED);

    world.tuples.remove("team", 1, "member", &members(2));
    assert_eq!(world.enforce(&ann, doc::Read, &doc_in(1, 10)).await, UNRELATED);
}

#[tokio::test]
async fn everyone_means_every_principal() {
    let world = World::new();
    world.tuples.insert("folder", 10, "viewer", Holder::Everyone);
    let folder = Folder { id: 10, owner: None, parent: None };
    assert_eq!(world.enforce(&user("ann"), folder::Open, &folder).await, GRANTED);
    assert!(world.enforce(&Subject::anonymous(), folder::Open, &folder).await.is_err());
}

#[tokio::test]
async fn only_a_global_role_takes_a_relation_across_tenants() {
    let (world, foreign) = (World::new(), Doc { org: 2, ..doc(1) });
    world.tuples.insert("doc", 1, "editor", Holder::id("ann"));
    world.tuples.insert("doc", 1, "viewer", Holder::Everyone);

    let refusal = world.permdock.enforce(&user("ann"), doc::Read, &foreign).await;
    assert!(matches!(refusal, Err(Refusal::Denied(denied)) if denied.concealed));
    assert!(world.calls().is_empty());

    let auditor = |id| Subject::new(User { id, org: 1, roles: vec![], staff: vec![Role::Auditor] });
    assert_eq!(world.enforce(&auditor("ann"), doc::Review, &foreign).await, GRANTED);
    assert!(world.enforce(&auditor("bob"), doc::Review, &foreign).await.is_err());
}

#[tokio::test]
async fn a_deny_or_an_ask_is_for_the_holders_alone() {
    let world = World::new();
    world.tuples.insert("team", 1, "member", Holder::id("ann"));
    world.tuples.insert("doc", 1, "blocked", members(1));
    world.tuples.insert("doc", 1, "watched", members(1));

    assert_eq!(world.enforce(&user("ann"), doc::Export, &doc(1)).await, Err(Reason::Deny));
    assert_eq!(world.enforce(&user("bob"), doc::Export, &doc(1)).await, GRANTED);

    let held = world.permdock.enforce(&user("ann"), doc::Publish, &doc(1)).await;
    assert!(matches!(held, Err(Refusal::ApprovalRequired(_))));
    assert_eq!(world.enforce(&user("bob"), doc::Publish, &doc(1)).await, GRANTED);
}

#[tokio::test]
async fn a_quota_on_a_relation_is_counted() {
    let (world, ann, row) = (World::new(), user("ann"), doc(1));
    world.tuples.insert("doc", 1, "editor", Holder::id("ann"));
    let checks = [Check::new(doc::Restore, &row)];

    assert!(world.permdock.inform(&ann, &checks).await.unwrap().can(doc::Restore, &row));
    assert_eq!(world.enforce(&ann, doc::Restore, &row).await, GRANTED);
    assert_eq!(world.enforce(&ann, doc::Restore, &row).await, Err(Reason::Limit));
    assert!(!world.permdock.inform(&ann, &checks).await.unwrap().can(doc::Restore, &row));
}
