//! Ask, answer, resume.

use permdock_approvals::{Paging, Refusal};
use permdock_core::Decision;
use serde_json::json;

use crate::requests::policy::*;
use crate::requests::world::{World, approved_refund, asked, outcome, resume_refund};

on_every_store!(
    an_approved_call_runs_once,
    a_request_records_the_call_and_only_its_shown_fields,
    grants_and_denials_store_nothing,
    a_rejection_ends_it,
    a_refused_resume_leaves_the_approval_unspent,
    a_new_version_makes_it_stale,
    an_edited_shown_field_makes_it_stale,
    long_values_are_kept_and_bound_whole,
);

async fn an_approved_call_runs_once(world: World) {
    let (alice, bill) = (alice(), bill());
    let Decision::ApprovalRequired(ask) = alice.decide(bill::Release, &bill) else { panic!() };
    let resume = || world.resume(&alice, bill::Release, &bill, ask.token());
    assert_eq!(outcome(resume().await), "approval-not-found");

    let request = world.release().await;
    assert_eq!(request.token, ask.token());
    assert_eq!(world.release().await, request);
    assert_eq!(world.sign(&finance("bob"), &request).await, "pending");
    assert_eq!(outcome(resume().await), "approval-pending");
    assert_eq!(world.sign(&finance("carol"), &request).await, "approved");
    assert_eq!(outcome(world.enforce(&alice, bill::Release, &bill).await), "waits, approved");

    assert_eq!(resume().await.unwrap().request, Some(request.id));
    let Err(Refusal::Denied(denied)) = resume().await else { panic!("it ran twice") };
    assert_eq!(denied.request, Some(request.id));
    assert_eq!(denied.denials[0].to_string(), "approval-consumed");
    assert_eq!(outcome(world.enforce(&alice, bill::Release, &bill).await), "approval-consumed");
}

async fn a_request_records_the_call_and_only_its_shown_fields(world: World) {
    let (agent, bill, change) = (through("bot", alice()), bill(), Refund { amount: 9, ..REFUND });
    let request = asked(world.enforce(&agent, bill::Adjust, (&bill, &change)).await);
    world.advance(1_000);
    world.approve(&finance("bob"), request.id, Some("fine")).await.unwrap();
    world.advance(1_000);
    world.resume(&agent, bill::Adjust, (&bill, &change), request.token).await.unwrap();

    let principal = json!({ "id": "alice", "issuer": "sso", "tenant": "acme", "roles": ["clerk"] });
    let expected = json!({
        "v": 1,
        "id": request.id,
        "token": request.token,
        "permission": "bill.adjust",
        "scope": "bill:adjust",
        "tenant": "acme",
        "resource": { "type": "bill", "id": "7" },
        "subject": { "principal": principal, "actor": { "id": "bot", "kind": "agent" } },
        "approvers": { "stages": [{ "by": [{}], "quorum": 1 }], "distinct": true },
        "summary": { "amount": 500, "input.amount": 9 },
        "unshown": ["card"],
        "detail": "alice asks through bot for bill.adjust on bill 7, which needs 1 approval from a person.",
        "adapter": "direct",
        "status": "approved",
        "approvals": [{ "by": "bob", "issuer": "sso", "at": "2027-01-15T08:00:01Z", "note": "fine" }],
        "createdAt": "2027-01-15T08:00:00Z",
        "expiresAt": "2027-01-15T10:00:00Z",
        "resolvedAt": "2027-01-15T08:00:01Z",
        "resolvedBy": "bob",
        "note": "fine",
        "consumedAt": "2027-01-15T08:00:02Z",
    });
    assert_eq!(json!(world.request(&alice(), request.id).await.unwrap()), expected);
    let stored = world.store.get(&request.id.to_string()).await.unwrap().unwrap().document;
    assert!(!stored.contains(REFUND.card) && !stored.contains(&bill.payee), "{stored}");
}

async fn grants_and_denials_store_nothing(world: World) {
    let small = Refund { amount: 100, ..REFUND };
    assert_eq!(world.enforce(&alice(), refund::Create, &small).await.unwrap().request, None);
    let frozen = Bill { frozen: true, ..bill() };
    assert_eq!(outcome(world.enforce(&alice(), bill::Pay, &frozen).await), "deny 'frozen'");
    let nobody = Subject::anonymous();
    assert_eq!(outcome(world.enforce(&nobody, refund::Create, &REFUND).await), "anonymous");
    assert!(world.mine(&alice(), Paging::default()).await.unwrap().items.is_empty());

    let request = approved_refund(&world).await;
    let cleared = world.resume(&alice(), refund::Create, &small, request.token).await.unwrap();
    assert_eq!(cleared.request, None);
    assert_eq!(resume_refund(&world, &request).await, "runs");
}

async fn a_rejection_ends_it(world: World) {
    let (alice, bill, request) = (alice(), bill(), world.release().await);
    world.sign(&finance("bob"), &request).await;
    let rejected = world.reject(&finance("carol"), request.id, Some("wrong payee")).await.unwrap();
    assert_eq!(rejected.resolved_by.as_deref(), Some("carol"));
    assert_eq!(rejected.note.as_deref(), Some("wrong payee"));

    assert_eq!(world.sign(&finance("dave"), &request).await, "already rejected");
    let resumed = world.resume(&alice, bill::Release, &bill, request.token).await;
    assert_eq!(outcome(resumed), "approval-rejected");
    assert_eq!(outcome(world.enforce(&alice, bill::Release, &bill).await), "approval-rejected");
}

async fn a_refused_resume_leaves_the_approval_unspent(world: World) {
    let request = approved_refund(&world).await;
    let (real, invented) = (request.token, format!("pd1.{}", "A".repeat(43)).parse().unwrap());
    let mismatch = "approval-mismatch";
    for (subject, refund, token, expected) in [
        (alice(), REFUND, invented, mismatch),
        (alice(), Refund { amount: 5_000, ..REFUND }, real, mismatch),
        (alice(), Refund { card: "another", ..REFUND }, real, mismatch),
        (person("erin", &[Role::Clerk]), REFUND, real, mismatch),
        (through("bot", alice()), REFUND, real, mismatch),
        (in_org(Some("globex"), alice()), REFUND, real, mismatch),
        (from_issuer(None, alice()), REFUND, real, mismatch),
        (person("alice", &[]), REFUND, real, "no-grant"),
        (alice().with_scopes(["bill:pay"]), REFUND, real, "not-delegated"),
    ] {
        let refusal = world.resume(&subject, refund::Create, &refund, token).await;
        assert!(matches!(&refusal, Err(Refusal::Denied(denied)) if denied.request.is_none()));
        assert_eq!(outcome(refusal), expected, "{subject:?}");
    }
    assert_eq!(outcome(world.resume(&alice(), bill::Pay, &bill(), real).await), mismatch);
    assert_eq!(resume_refund(&world, &request).await, "runs");
}

async fn a_new_version_makes_it_stale(world: World) {
    let request = world.release().await;
    world.sign(&finance("bob"), &request).await;
    world.sign(&finance("carol"), &request).await;
    let resume = async |subject: Subject, bill: Bill| {
        outcome(world.resume(&subject, bill::Release, &bill, request.token).await)
    };
    let edited = Bill { revision: 2, ..bill() };
    assert_eq!(resume(alice(), edited.clone()).await, "stale-approval");
    assert_eq!(resume(person("erin", &[Role::Clerk]), edited.clone()).await, "approval-mismatch");
    assert_eq!(resume(alice(), Bill { id: 8, ..edited.clone() }).await, "approval-mismatch");
    assert_eq!(resume(alice(), Bill { frozen: true, ..bill() }).await, "deny 'frozen'");

    let fresh = asked(world.enforce(&alice(), bill::Release, &edited).await);
    assert!(fresh.token != request.token && fresh.approvals.is_empty());
    assert_eq!(resume(alice(), bill()).await, "approval-cancelled");
}

async fn an_edited_shown_field_makes_it_stale(world: World) {
    let request = asked(world.enforce(&alice(), bill::Pay, &bill()).await);
    world.sign(&finance("bob"), &request).await;
    let resume =
        async |bill: Bill| outcome(world.resume(&alice(), bill::Pay, &bill, request.token).await);
    assert_eq!(resume(Bill { amount: 5_000, ..bill() }).await, "stale-approval");
    assert_eq!(resume(Bill { revision: 2, ..bill() }).await, "runs");
}

async fn long_values_are_kept_and_bound_whole(world: World) {
    let to = |payee: String| Bill { payee, amount: i128::MAX, ..bill() };
    let fits = asked(world.enforce(&alice(), bill::Pay, &to("é".repeat(200))).await);
    assert_eq!(fits.summary["payee"], "é".repeat(200));
    assert_eq!(fits.summary["amount"], i128::MAX.to_string());

    let [long, other] = ["a", "b"].map(|end| to("é".repeat(200) + end));
    let request = asked(world.enforce(&alice(), bill::Pay, &long).await);
    let approved = world.approve(&finance("bob"), request.id, None).await.unwrap();
    assert_eq!(approved.summary["payee"], long.payee);
    let resume = async |bill| outcome(world.resume(&alice(), bill::Pay, bill, request.token).await);
    assert_eq!(resume(&other).await, "stale-approval");
    assert_eq!(resume(&long).await, "runs");
}
