//! Time limits, the sweep, pages and the history.

use permdock_approvals::{Paging, RequestError, Status};

use crate::workflow::policy::*;
use crate::workflow::world::{World, answer, asked, ids, outcome};

on_every_store!(
    use_within_counts_from_the_last_signature,
    a_sweep_records_each_thing_once,
    the_history_is_for_the_tenants_auditors,
    a_page_reaches_past_requests_that_are_not_yet_answerable,
    bad_input_changes_nothing,
);

async fn use_within_counts_from_the_last_signature(world: World) {
    let cases = [(1, "3599s", "5m", "runs"), (2, "3599s", "11m", "approval-expired")];
    for (id, until_signed, until_used, expected) in
        cases.into_iter().chain([(3, "1s", "10m", "approval-expired")])
    {
        let request = asked(world.enforce(&alice(), claim::Prompt, &claim(id)).await);
        world.clock.advance(until_signed);
        assert_eq!(world.sign(&finance("bob"), &request).await, "approved");
        world.clock.advance(until_used);
        world.sweep().await.unwrap();
        let resumed = world.resume(&alice(), claim::Prompt, &claim(id), request.token).await;
        assert_eq!(outcome(resumed), expected);
    }
}

async fn a_sweep_records_each_thing_once(world: World) {
    let escalating = asked(world.enforce(&alice(), claim::Release, &claim(1)).await);
    let unused = asked(world.enforce(&alice(), claim::Pay, &claim(2)).await);
    let rejected = asked(world.enforce(&alice(), claim::Pay, &claim(3)).await);
    world.sign(&finance("bob"), &unused).await;
    world.reject(&finance("bob"), rejected.id, None).await.unwrap();
    let other = (world.builder)().build().unwrap();
    for (wait, due) in [("599s", 0), ("1s", 1), ("20m", 1), ("30m", 1), ("24h", 0)] {
        world.clock.advance(wait);
        let (here, there) = tokio::join!(world.sweep(), other.sweep());
        assert_eq!(here.unwrap() + there.unwrap(), due, "after {wait}");
    }
    assert_eq!(world.reread(&escalating).await.status, Status::Expired);
    assert_eq!(world.reread(&unused).await.status, Status::Expired);
    assert_eq!(world.reread(&rejected).await.status, Status::Rejected);
}

async fn the_history_is_for_the_tenants_auditors(world: World) {
    let old = asked(world.enforce(&alice(), claim::Pay, &claim(1)).await);
    world.cancel(&alice(), old.id).await.unwrap();
    let new = asked(world.enforce(&alice(), claim::Pay, &claim(2)).await);
    let (aud, all) = (person("aud", &["auditor"]), Paging::default());
    assert_eq!(ids(&world.history(&aud, all).await.unwrap().items), [old.id, new.id]);
    let newest = Paging { limit: 1, newest_first: true, cursor: None };
    let first = world.history(&aud, newest).await.unwrap();
    let second = world.history(&aud, Paging { cursor: first.next, ..newest }).await.unwrap();
    assert_eq!((first.items[0].id, second.items[0].id, second.next), (new.id, old.id, None));

    assert_eq!(world.sign(&aud, &new).await, "NotEligible");
    let foreign = member("globex", "aud", &["auditor"]);
    assert!(world.history(&foreign, all).await.unwrap().items.is_empty());
    assert!(matches!(world.history(&finance("bob"), all).await, Err(RequestError::Denied(_))));
    let closed = (world.builder)().build().unwrap();
    assert!(matches!(closed.history(&aud, all).await, Err(RequestError::NotFound)));
}

async fn a_page_reaches_past_requests_that_are_not_yet_answerable(world: World) {
    let mut answerable = Vec::new();
    for id in 0..30 {
        asked(world.enforce(&alice(), claim::Chain, &claim(id)).await);
        if id % 10 == 8 {
            answerable.push(asked(world.enforce(&alice(), claim::Pay, &claim(id)).await).id);
        }
    }
    let mut paging = Paging { limit: 1, ..Paging::default() };
    for id in answerable {
        let page = world.pending(&finance("bob"), paging).await.unwrap();
        assert_eq!(ids(&page.items), [id]);
        paging.cursor = page.next;
    }
    assert_eq!(paging.cursor, None);
}

async fn bad_input_changes_nothing(world: World) {
    let request = asked(world.enforce(&alice(), claim::Pay, &claim(1)).await);
    let (bob, long) = (finance("bob"), "é".repeat(2_001));
    let unknown = "00000000-0000-4000-8000-000000000000".parse().unwrap();
    assert_eq!(answer(world.approve(&bob, request.id, Some(&long)).await), "invalid note");
    assert_eq!(answer(world.reject(&bob, request.id, Some(&long)).await), "invalid note");
    for (ids, note) in
        [(vec![request.id], Some(&*long)), (vec![], None), (vec![request.id; 101], None)]
    {
        let each = world.approve_each(&bob, &ids, note).await;
        assert!(matches!(each, Err(RequestError::Invalid { .. })));
    }
    assert_eq!(answer(world.approve(&bob, unknown, None).await), "NotFound");
    assert_eq!(answer(world.cancel(&alice(), unknown).await), "NotFound");
    assert_eq!(answer(world.repeat(&alice(), unknown).await), "NotFound");
    for (who, cursor) in [(bob, unknown), (member("globex", "bob", &["finance"]), request.id)] {
        let page = world.pending(&who, Paging { cursor: Some(cursor), ..Paging::default() }).await;
        assert!(matches!(page, Err(RequestError::Invalid { name: "cursor", .. })));
    }
    assert_eq!(world.reread(&request).await, request);
}
