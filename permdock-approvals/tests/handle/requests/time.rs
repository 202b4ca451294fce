//! Expiry and escalation.

use std::time::Duration;

use permdock_approvals::{Paging, Request};

use crate::requests::policy::*;
use crate::requests::world::{
    MINUTE, World, answer, approved_refund, asked, outcome, resume_refund,
};

on_every_store!(
    the_shortest_window_applies,
    a_late_verdict_does_not_answer_the_next_request,
    an_unused_approval_expires,
    a_used_or_rejected_call_can_be_asked_again_only_after_its_window,
    escalation_adds_approvers_on_time,
);

async fn the_shortest_window_applies(world: World) {
    let minutes =
        |request: Request| request.expires_at.duration_since(request.created_at).as_mins();
    let within = |minutes: u64| world.with_window(Duration::from_secs(minutes * 60));
    let handles = [
        (world.clone(), 120, 30),
        (within(45), 45, 30),
        (within(5), 5, 5),
        (within(5).with_window(Duration::from_secs(3_600)), 5, 5),
        (world.with_window(Duration::MAX), 120, 30),
    ];
    for (id, (permdock, without_ttl, with_ttl)) in (0..).zip(handles) {
        let bill = Bill { id, ..bill() };
        assert_eq!(minutes(asked(permdock.enforce(&alice(), bill::Pay, &bill).await)), without_ttl);
        assert_eq!(
            minutes(asked(permdock.enforce(&alice(), bill::Release, &bill).await)),
            with_ttl
        );
    }
}

async fn a_late_verdict_does_not_answer_the_next_request(world: World) {
    let old = world.release().await;
    world.advance(30 * MINUTE - 1);
    assert_eq!(world.sign(&finance("bob"), &old).await, "pending");
    assert_eq!(world.release().await.expires_at, old.expires_at);
    world.advance(1);
    let resumed = world.resume(&alice(), bill::Release, &bill(), old.token).await;
    assert_eq!(outcome(resumed), "approval-expired");

    let new = world.release().await;
    assert!(new.id != old.id && new.token == old.token && new.approvals.is_empty());
    assert_eq!(world.sign(&finance("carol"), &old).await, "already expired");
    assert_eq!(answer(world.reject(&finance("carol"), old.id, None).await), "already expired");
    assert_eq!(world.release().await, new);
}

async fn an_unused_approval_expires(world: World) {
    let request = approved_refund(&world).await;
    world.advance(120 * MINUTE);
    assert_eq!(resume_refund(&world, &request).await, "approval-expired");
    assert_eq!(answer(world.request(&alice(), request.id).await), "expired");

    approved_refund(&world).await;
    world.advance(120 * MINUTE - 1);
    assert_eq!(resume_refund(&world, &request).await, "runs");
}

async fn a_used_or_rejected_call_can_be_asked_again_only_after_its_window(world: World) {
    let ask = async || outcome(world.enforce(&alice(), refund::Create, &REFUND).await);
    let used = approved_refund(&world).await;
    resume_refund(&world, &used).await;
    world.advance(120 * MINUTE - 1);
    assert_eq!(ask().await, "approval-consumed");
    world.advance(1);
    assert_eq!(resume_refund(&world, &used).await, "approval-consumed");

    let second = asked(world.enforce(&alice(), refund::Create, &REFUND).await);
    assert_eq!(resume_refund(&world, &used).await, "approval-pending");
    world.reject(&finance("bob"), second.id, None).await.unwrap();
    world.advance(120 * MINUTE - 1);
    assert_eq!(ask().await, "approval-rejected");
    world.advance(1);
    assert_eq!(ask().await, "waits, pending");

    let history = world.mine(&alice(), Paging::default()).await.unwrap().items;
    let states: Vec<_> = history.iter().map(|request| request.status.as_str()).collect();
    assert_eq!(states, ["approved", "rejected", "pending"]);
}

async fn escalation_adds_approvers_on_time(world: World) {
    let (dana, request) = (person("dana", &[Role::Cfo]), world.release().await);
    let waiting = async || world.pending(&dana, Paging::default()).await.unwrap().items.len();
    world.advance(10 * MINUTE - 1);
    assert_eq!(world.sign(&dana, &request).await, "approver-not-eligible");
    assert_eq!(answer(world.reject(&dana, request.id, None).await), "approver-not-eligible");
    assert_eq!(waiting().await, 0);

    world.advance(1);
    assert_eq!(waiting().await, 1);
    assert_eq!(world.sign(&person("alice", &[Role::Cfo]), &request).await, "approver-is-principal");
    assert_eq!(world.sign(&dana, &request).await, "pending");
    assert_eq!(world.sign(&finance("bob"), &request).await, "approved");
}
