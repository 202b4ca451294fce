//! Deep, circular and wide graphs.

use permdock_approvals::relations::Holder;
use permdock_core::Reason;

use crate::relations::world::*;

#[tokio::test]
async fn a_holder_counts_up_to_exactly_the_depth() {
    for (world, depth) in [(World::with_depth(1), 1), (World::with_depth(5), 5), (World::new(), 32)]
    {
        // Folder `n` is `n` steps from the document.
        world.nest(1..=40);
        world.tuples.insert("folder", depth, "viewer", Holder::id("ann"));
        world.tuples.insert("folder", depth + 1, "viewer", Holder::id("bob"));
        assert_eq!(world.enforce(&user("ann"), doc::Read, &doc_in(1, 1)).await, GRANTED);
        assert_eq!(world.enforce(&user("bob"), doc::Read, &doc_in(1, 1)).await, UNRESOLVED);
    }
}

#[tokio::test]
async fn a_chain_that_ends_at_exactly_the_depth_is_a_plain_no() {
    let (world, ann) = (World::with_depth(3), user("ann"));
    world.tuples.insert("doc", 1, "blocked", members(1));
    world.tuples.insert("team", 1, "member", members(2));
    world.tuples.insert("team", 2, "member", members(3));
    assert_eq!(world.enforce(&ann, doc::Export, &doc(1)).await, GRANTED);

    world.tuples.insert("team", 3, "member", members(4));
    assert!(world.enforce(&ann, doc::Export, &doc(1)).await.is_err());
}

#[tokio::test]
async fn a_depth_of_zero_leaves_the_row_itself() {
    let world = World::with_depth(0);
    world.tuples.insert("doc", 1, "editor", Holder::id("ann"));
    assert_eq!(world.enforce(&user("ann"), doc::Read, &doc_in(1, 1)).await, GRANTED);
    assert_eq!(world.enforce(&user("bob"), doc::Read, &doc_in(1, 1)).await, UNRESOLVED);
    assert_eq!(world.enforce(&user("bob"), doc::Read, &doc(1)).await, UNRELATED);
}

#[tokio::test]
async fn a_cycle_grants_its_holders_and_tells_the_rest() {
    let world = World::with_depth(u32::MAX);
    world.nest([1, 2, 3, 1]);
    world.nest([4, 4]);
    world.tuples.insert("folder", 3, "viewer", Holder::id("ann"));

    assert_eq!(world.enforce(&user("bob"), doc::Read, &doc_in(1, 1)).await, UNRESOLVED);
    assert_eq!(world.calls().len(), 4);
    assert_eq!(world.enforce(&user("ann"), doc::Read, &doc_in(1, 1)).await, GRANTED);
    assert_eq!(world.enforce(&user("ann"), doc::Read, &doc_in(1, 4)).await, UNRESOLVED);
}

#[tokio::test]
async fn a_cycle_under_a_deny_fails_closed() {
    let world = World::new();
    world.tuples.insert("doc", 1, "blocked", members(1));
    world.tuples.insert("team", 1, "member", members(2));
    assert_eq!(world.enforce(&user("ann"), doc::Export, &doc(1)).await, GRANTED);

    world.tuples.insert("team", 2, "member", members(1));
    let refused = world.enforce(&user("ann"), doc::Export, &doc(1)).await;
    assert_eq!(refused, Err(Reason::RelationDepth));
}

#[tokio::test]
async fn diamonds_are_not_cycles_and_are_walked_once() {
    // Thirty levels of two folders, each inside both of the next: a billion paths.
    let world = World::new();
    for folder in 0..58 {
        world.nest([folder, folder / 2 * 2 + 2]);
        world.nest([folder, folder / 2 * 2 + 3]);
    }
    world.tuples.insert("folder", 59, "viewer", Holder::id("ann"));
    assert_eq!(world.enforce(&user("bob"), doc::Read, &doc_in(1, 0)).await, UNRELATED);
    // Three lookups for the document, and three for each folder but the first one's sibling.
    assert_eq!(world.calls().concat().len(), 3 + 3 * 59);
    assert_eq!(world.enforce(&user("ann"), doc::Read, &doc_in(1, 0)).await, GRANTED);
}

#[tokio::test]
async fn a_wide_level_is_split_into_batches() {
    let world = World::new();
    for team in 0..1_200 {
        world.tuples.insert("doc", 1, "editor", members(team));
    }
    world.tuples.insert("team", 999, "member", Holder::id("ann"));
    assert_eq!(world.enforce(&user("bob"), doc::Edit, &doc(1)).await, UNRELATED);
    assert_eq!(world.calls().iter().map(Vec::len).collect::<Vec<_>>(), [1, 500, 500, 200]);
    assert_eq!(world.enforce(&user("ann"), doc::Edit, &doc(1)).await, GRANTED);
}

#[tokio::test]
async fn a_graph_too_wide_to_search_fails_closed() {
    let (world, ann) = (World::new(), user("ann"));
    for team in 0..11_000 {
        world.tuples.insert("doc", 1, "editor", members(team));
        world.tuples.insert("doc", 1, "blocked", members(team));
    }
    assert_eq!(world.enforce(&ann, doc::Edit, &doc(1)).await, UNRESOLVED);
    assert_eq!(world.calls().concat().len(), 10_100);
    assert!(world.enforce(&ann, doc::Export, &doc(1)).await.is_err());
}
