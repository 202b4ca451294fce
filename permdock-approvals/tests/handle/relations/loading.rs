//! Which relations a single call loads.

use permdock_approvals::relations::Holder;
use permdock_core::prelude::*;

use crate::relations::world::*;

#[tokio::test]
async fn each_level_is_one_call() {
    let world = World::new();
    world.nest([10, 11]);
    world.tuples.insert("folder", 10, "viewer", members(7));
    assert_eq!(world.enforce(&user("ann"), doc::Read, &doc_in(1, 10)).await, UNRELATED);
    let expected: [&[&str]; 3] = [
        &["doc:1#editor", "doc:1#shortcut", "doc:1#viewer"],
        &["folder:10#owner", "folder:10#parent", "folder:10#viewer"],
        &["folder:11#owner", "folder:11#parent", "folder:11#viewer", "team:7#member"],
    ];
    assert_eq!(world.calls(), expected);
}

#[tokio::test]
async fn the_search_stops_at_the_nearest_holder() {
    let world = World::new();
    world.nest(10..20);
    world.tuples.insert("doc", 1, "viewer", members(1));
    world.tuples.insert("team", 1, "member", Holder::id("ann"));
    assert_eq!(world.enforce(&user("ann"), doc::Read, &doc_in(1, 10)).await, GRANTED);
    assert_eq!(world.calls().len(), 2);
}

#[tokio::test]
async fn only_the_relations_of_the_permission_are_loaded() {
    let (world, ann, row) = (World::new(), user("ann"), doc_in(1, 10));
    assert_eq!(world.enforce(&ann, doc::Edit, &row).await, UNRELATED);
    assert_eq!(world.calls(), [["doc:1#editor"]]);
    assert_eq!(world.enforce(&ann, doc::Export, &row).await, GRANTED);
    assert_eq!(world.calls(), [["doc:1#blocked"]]);
}

#[tokio::test]
async fn nothing_is_loaded_that_could_not_change_the_outcome() {
    let (world, ann) = (World::new(), user("ann"));
    let (own, locked) = (Doc { author: Some("ann"), ..doc(1) }, Doc { locked: true, ..doc(1) });

    assert_eq!(world.enforce(&admin(), doc::Read, &doc(1)).await, GRANTED);
    assert_eq!(world.enforce(&ann, doc::Read, &own).await, GRANTED);
    assert_eq!(world.enforce(&ann, doc::Print, &doc(1)).await, GRANTED);
    assert!(world.enforce(&ann, doc::Edit, &locked).await.is_err());
    assert!(world.enforce(&ann, doc::Delete, &doc(1)).await.is_err());
    assert!(world.enforce(&ann, doc::Review, &doc(1)).await.is_err());
    assert!(world.enforce(&Subject::anonymous(), doc::Read, &doc(1)).await.is_err());
    assert_eq!(world.calls().concat(), [""; 0]);
}

#[tokio::test]
async fn an_alternative_that_a_field_rules_out_loads_nothing() {
    let world = World::new();
    let auditor =
        Subject::new(User { id: "ann", org: 1, roles: vec![], staff: vec![Role::Auditor] });
    assert!(world.enforce(&auditor, doc::Review, &doc(1)).await.is_err());
    assert_eq!(world.calls(), [["doc:1#editor"]]);
}

#[tokio::test]
async fn a_deny_whose_condition_panics_is_still_only_for_its_holders() {
    let (world, empty) = (World::new(), Doc { pages: 0, ..doc(1) });
    world.tuples.insert("doc", 1, "blocked", Holder::id("bob"));
    assert_eq!(world.enforce(&user("ann"), doc::Print, &empty).await, GRANTED);
    assert!(world.enforce(&user("bob"), doc::Print, &empty).await.is_err());
}

#[tokio::test]
async fn a_waivers_quota_is_spent_only_where_its_ask_applies() {
    let (world, root) = (World::new(), admin());
    world.tuples.insert("doc", 2, "watched", Holder::id("root"));
    for _ in 0..2 {
        assert_eq!(world.enforce(&root, doc::Publish, &doc(1)).await, GRANTED);
    }
    assert_eq!(world.enforce(&root, doc::Publish, &doc(2)).await, GRANTED);
    assert!(world.permdock.enforce(&root, doc::Publish, &doc(2)).await.is_err());
}
