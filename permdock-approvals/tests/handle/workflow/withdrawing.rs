//! Cancelling, repeating, leavers and superseding.

use permdock_approvals::{Leaver, Request, Status};

use crate::workflow::policy::*;
use crate::workflow::world::{World, answer, asked, outcome};

on_every_store!(
    only_the_requester_cancels,
    a_repeat_is_marked_and_approved_afresh,
    cancelling_a_repeat_does_not_shed_the_mark,
    a_revoked_login_loses_its_open_requests,
    a_leavers_signatures_stop_counting,
    a_newer_state_of_the_row_supersedes,
    an_ask_from_a_stale_read_supersedes_nothing,
    the_cap_counts_repeats_and_frees_on_cancel,
);

async fn pay(world: &World, id: u32) -> Request {
    asked(world.enforce(&alice(), claim::Pay, &claim(id)).await)
}

async fn resume(world: &World, id: u32, request: &Request) -> String {
    outcome(world.resume(&alice(), claim::Pay, &claim(id), request.token).await)
}

async fn paid(world: &World, id: u32) -> Request {
    let request = pay(world, id).await;
    world.sign(&finance("bob"), &request).await;
    assert_eq!(resume(world, id, &request).await, "runs");
    request
}

async fn only_the_requester_cancels(world: World) {
    let request = pay(&world, 1).await;
    world.sign(&finance("bob"), &request).await;
    for (who, expected) in [
        (Subject::anonymous(), "Anonymous"),
        (finance("bob"), "NotRequester"),
        (person("eve", &["clerk"]), "NotFound"),
        (member("globex", "alice", &["clerk"]), "NotFound"),
        (through("bot", alice()), "NotFound"),
        (alice(), "cancelled"),
        (alice(), "not when cancelled"),
    ] {
        assert_eq!(answer(world.cancel(&who, request.id).await), expected);
    }
    assert_eq!(resume(&world, 1, &request).await, "approval-cancelled");
    assert_eq!(world.sign(&finance("carol"), &request).await, "already cancelled");
    let again = paid(&world, 1).await;
    assert_ne!(again.id, request.id);
    assert_eq!(answer(world.cancel(&alice(), again.id).await), "not when consumed");
}

async fn a_repeat_is_marked_and_approved_afresh(world: World) {
    let first = paid(&world, 1).await;
    assert_eq!(answer(world.repeat(&finance("bob"), first.id).await), "NotRequester");
    let second = world.repeat(&alice(), first.id).await.unwrap();
    assert_eq!((second.repeats, second.token), (Some(first.id), first.token));
    assert_eq!(answer(world.repeat(&alice(), second.id).await), "not when pending");
    assert_eq!(resume(&world, 1, &second).await, "approval-pending");
    assert_eq!(paid(&world, 1).await.id, second.id);
    assert_eq!(answer(world.repeat(&alice(), first.id).await), "not when repeated");

    let rejected = pay(&world, 2).await;
    world.reject(&finance("bob"), rejected.id, None).await.unwrap();
    assert_eq!(answer(world.repeat(&alice(), rejected.id).await), "pending");
    assert_eq!(world.reread(&rejected).await.status, Status::Rejected);
}

async fn cancelling_a_repeat_does_not_shed_the_mark(world: World) {
    let first = paid(&world, 1).await;
    let second = world.repeat(&alice(), first.id).await.unwrap();
    world.cancel(&alice(), second.id).await.unwrap();
    assert_eq!(pay(&world, 1).await.repeats, Some(first.id));
}

async fn a_revoked_login_loses_its_open_requests(world: World) {
    let (used, approved) = (paid(&world, 1).await, pay(&world, 2).await);
    world.sign(&finance("bob"), &approved).await;
    asked(world.enforce(&through("bot", alice()), claim::Pay, &claim(3)).await);
    let other = asked(world.enforce(&person("eve", &["clerk"]), claim::Pay, &claim(4)).await);
    let leaver = || Leaver::new("alice");
    for (leaver, count) in [
        (leaver().in_tenant("globex"), 0),
        (leaver().issuer("sso"), 0),
        (leaver(), 2),
        (leaver(), 0),
    ] {
        assert_eq!(world.cancel_requests_of(&leaver).await.unwrap(), count);
    }
    assert_eq!(resume(&world, 2, &approved).await, "approval-cancelled");
    assert_eq!(resume(&world, 1, &used).await, "approval-consumed");
    assert_eq!(world.inbox(&finance("carol")).await, [other.id]);
}

async fn a_leavers_signatures_stop_counting(world: World) {
    let (used, approved) = (paid(&world, 1).await, pay(&world, 2).await);
    let pending = asked(world.enforce(&alice(), claim::Release, &claim(3)).await);
    world.sign(&finance("bob"), &approved).await;
    world.sign(&finance("bob"), &pending).await;
    assert_eq!(world.void_signatures_of(&Leaver::new("bob")).await.unwrap(), 2);
    assert_eq!(world.void_signatures_of(&Leaver::new("bob")).await.unwrap(), 0);

    assert_eq!(world.reread(&used).await.approvals[0].by, "bob");
    assert_eq!(resume(&world, 2, &approved).await, "approval-cancelled");
    assert_eq!(world.reread(&pending).await.voided[0].by, "bob");
    for (id, expected) in [("bob", "Repeated"), ("carol", "pending"), ("dave", "approved")] {
        assert_eq!(world.sign(&finance(id), &pending).await, expected);
    }
}

async fn a_newer_state_of_the_row_supersedes(world: World) {
    let release = async |who: Subject, row| asked(world.enforce(&who, claim::Release, &row).await);
    let (old, other_row) = (release(alice(), claim(1)).await, release(alice(), claim(2)).await);
    let unversioned = pay(&world, 1).await;
    let new = release(person("eve", &["clerk"]), Claim { revision: 2, ..claim(1) }).await;
    assert_eq!(world.reread(&old).await.status, Status::Cancelled);
    assert_eq!(world.inbox(&finance("bob")).await, [other_row.id, unversioned.id, new.id]);

    asked(world.enforce(&alice(), claim::Pay, &Claim { amount: 9, ..claim(1) }).await);
    assert_eq!(world.reread(&unversioned).await.status, Status::Cancelled);
}

async fn an_ask_from_a_stale_read_supersedes_nothing(world: World) {
    let at = |revision| Claim { revision, amount: revision.into(), ..claim(1) };
    let versioned = asked(world.enforce(&alice(), claim::Release, &at(10)).await);
    let shown = asked(world.enforce(&alice(), claim::Pay, &at(10)).await);
    for (revision, status) in [(9, Status::Pending), (11, Status::Cancelled)] {
        asked(world.enforce(&alice(), claim::Release, &at(revision)).await);
        asked(world.enforce(&alice(), claim::Pay, &at(revision)).await);
        assert_eq!(world.reread(&versioned).await.status, status);
        assert_eq!(world.reread(&shown).await.status, status);
    }
}

async fn the_cap_counts_repeats_and_frees_on_cancel(world: World) {
    let capped = (world.builder)().max_pending(1).build().unwrap();
    let (used, open) = (paid(&world, 1).await, pay(&world, 2).await);
    assert_eq!(outcome(capped.enforce(&alice(), claim::Pay, &claim(3)).await), "too many");
    assert_eq!(answer(capped.repeat(&alice(), used.id).await), "TooManyPending");
    world.cancel(&alice(), open.id).await.unwrap();
    assert_eq!(answer(capped.repeat(&alice(), used.id).await), "pending");
}
