//! Approval rules that a tenant sets at run time.

use permdock_core::ApprovalRule;
use permdock_core::Compare::{Eq, Ge, Gt, Le, Lt, Ne};
use permdock_tests::Health;
use serde_json::json;

use crate::workflow::policy::*;
use crate::workflow::world::{World, asked, outcome};

on_every_store!(
    a_rule_holds_the_matching_calls_of_its_tenant,
    rules_only_tighten,
    rules_that_cannot_be_used_stop_the_call,
    a_changed_rule_or_field_voids_the_approval,
    numbers_compare_exactly_or_fail_closed,
);

const HOME: Route = Route { to: "DE" };
const FINANCE: &str = "needs 1 approval from finance";

fn sending() -> ApprovalRule {
    ApprovalRule::new("claim.send").by(["finance"])
}

async fn send(world: &World, amount: i128, to: &'static str) -> String {
    let row = Claim { amount, ..claim(1) };
    outcome(world.enforce(&alice(), claim::Send, (&row, &Route { to })).await)
}

async fn a_rule_holds_the_matching_calls_of_its_tenant(world: World) {
    world.rules.set("globex", [sending()]);
    assert_eq!(send(&world, 5_000, "US").await, "runs");
    let abroad = sending().when("amount", Gt, 1_000).when("input.to", Ne, "DE");
    world.rules.set("acme", [abroad, ApprovalRule::new("claim.wire")]);
    assert_eq!(send(&world, 1_000, "US").await, "runs");
    assert_eq!(send(&world, 1_001, "DE").await, "runs");
    assert_eq!(send(&world, 1_001, "US").await, FINANCE);
}

async fn rules_only_tighten(world: World) {
    let wire = async |who: &Subject| world.enforce(who, claim::Wire, &claim(1)).await;
    let cfo = person("dana", &["cfo"]);
    assert_eq!(outcome(wire(&cfo).await), "runs");
    assert!(!asked(wire(&alice()).await).approvers.distinct);

    world.rules.set("acme", [ApprovalRule::new("claim.wire").by(["finance"])]);
    let terms = asked(wire(&alice()).await).approvers;
    assert_eq!((terms.to_string().as_str(), terms.distinct), ("2 approvals from finance", true));
    assert_eq!(outcome(wire(&cfo).await), FINANCE, "a waiver does not lift it");
    assert_eq!(outcome(wire(&finance("bob")).await), "finance: no-grant");

    world.rules.set("acme", [ApprovalRule::new("claim.wire").by(["legal"])]);
    let both = "needs 2 approvals from finance and 1 approval from legal";
    assert_eq!(outcome(wire(&alice()).await), both);
}

async fn rules_that_cannot_be_used_stop_the_call(world: World) {
    for invalid in [
        sending().quorum(0),
        sending().by(["nobody"]),
        sending().when("author", Eq, "pat"),
        sending().when("amount", Gt, "1000"),
        sending().when("amount", Eq, json!([1])),
    ] {
        assert!(invalid.validate::<All>().is_err());
        world.rules.set("acme", [invalid]);
        assert_eq!(send(&world, 1, "DE").await, "unavailable");
    }
    assert!(ApprovalRule::new("claim.pay").validate::<All>().is_err());
    world.rules.set("acme", []);
    world.rules.health.set(Health::Down("no route"));
    assert_eq!(send(&world, 1, "DE").await, "unavailable");
    assert_eq!(outcome(world.enforce(&alice(), claim::Read, &claim(1)).await), "runs");
}

async fn a_changed_rule_or_field_voids_the_approval(world: World) {
    world.rules.set("acme", [sending()]);
    let request = asked(world.enforce(&alice(), claim::Send, (&claim(1), &HOME)).await);
    assert_eq!(world.sign(&finance("bob"), &request).await, "approved");
    let resume = async |amount| {
        let row = Claim { amount, ..claim(1) };
        outcome(world.resume(&alice(), claim::Send, (&row, &HOME), request.token).await)
    };
    assert_eq!(resume(50_000).await, "stale-approval");
    world.rules.set("acme", [sending().quorum(2)]);
    assert_eq!(resume(500).await, "approval-mismatch");
    world.rules.set("acme", [sending().when("amount", Lt, 0), sending()]);
    assert_eq!(resume(500).await, "runs", "a rule that does not apply is not bound");
}

async fn numbers_compare_exactly_or_fail_closed(world: World) {
    let big = 1_i64 << 53;
    for (amount, is, value, expected) in [
        (i128::from(big) + 1, Gt, json!(big), FINANCE),
        (big.into(), Gt, json!(big), "runs"),
        (big.into(), Ge, json!(big + 1), "runs"),
        (i128::from(big) + 1, Gt, json!(big as f64), FINANCE),
        (i128::from(u64::MAX) + 1, Gt, json!(u64::MAX), FINANCE),
        (i128::from(i64::MIN) - 1, Lt, json!(i64::MIN), FINANCE),
        (i128::MAX, Le, json!(5), "runs"),
        (1_000, Gt, json!(999.5), FINANCE),
        (1_000, Gt, json!(1_000.0), "runs"),
        (1_000, Eq, json!("other kind"), FINANCE),
    ] {
        world.rules.set("acme", [sending().when("amount", is, value.clone())]);
        assert_eq!(send(&world, amount, "DE").await, expected, "{amount} {is:?} {value}");
    }
}
