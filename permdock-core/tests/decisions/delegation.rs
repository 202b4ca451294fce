//! An actor can do only what its principal can and has delegated.

use payouts::{Subject, payout};
use permdock_core::Actor;

use crate::payouts_policy::{member, row};
use crate::support::{alternatives, said};

fn agent(role: &str) -> Subject {
    member("alice", &[role]).with_actor(Actor::agent("bot"))
}

#[test]
fn an_actor_starts_with_nothing() {
    assert_eq!(said(agent("clerk").decide(payout::Read, &row())), "no-delegation");
    assert_eq!(said(agent("clerk").decide(payout::Release, &row())), "no-delegation");
    assert!(alternatives(agent("clerk").decide(payout::Read, &row())).is_empty());
}

#[test]
fn scopes_match_whole_and_exactly() {
    let reader = agent("clerk").with_scopes(["payout:read"]);
    assert!(reader.can(payout::Read, &row()));
    assert_eq!(said(reader.decide(payout::Release, &row())), "not-delegated");
    assert_eq!(alternatives(reader.decide(payout::Release, &row())), ["payout.read"]);

    let near = ["payout", "payout:", "payout:*", "*", "payout.read", "PAYOUT:READ", "payout:reads"];
    assert!(!agent("clerk").with_scopes(near).can(payout::Read, &row()));
    assert!(!agent("clerk").with_scopes([""; 0]).can(payout::Read, &row()));
}

#[test]
fn delegation_adds_no_right_and_lifts_no_approval() {
    let release = |agent: Subject| said(agent.decide(payout::Release, &row()));
    assert_eq!(release(agent("viewer").with_all_scopes()), "viewer: no-grant");
    assert_eq!(release(agent("viewer").with_scopes(["payout:release"])), "viewer: no-grant");
    assert_eq!(release(agent("clerk").with_all_scopes()), "ask");
    let nobodys = Subject::anonymous().with_actor(Actor::agent("bot")).with_all_scopes();
    assert_eq!(release(nobodys), "anonymous");
}

#[test]
fn scopes_limit_a_caller_with_or_without_an_actor() {
    let limited = member("alice", &["clerk"]).with_scopes(["payout:list"]);
    for subject in [limited.clone(), limited.with_actor(Actor::agent("bot"))] {
        assert!(subject.can(payout::List, ()));
        assert_eq!(said(subject.decide(payout::Read, &row())), "not-delegated");
    }
}

#[test]
fn only_a_marked_principal_without_an_actor_is_human() {
    assert!(member("alice", &[]).human().is_human());
    assert!(!member("alice", &[]).is_human());
    assert!(!agent("clerk").human().is_human());
    assert!(!Subject::anonymous().human().is_human());
}
