//! Who counts as an approver.

use permdock_approvals::relations::Holder;
use permdock_approvals::{Paging, RequestError, Verdict};
use permdock_core::{Assurance, CustomRole};
use permdock_tests::Health;

use crate::workflow::policy::*;
use crate::workflow::world::{World, answer, asked, outcome};

on_every_store!(
    any_of_and_all_of_combine_users_and_roles,
    assurance_is_judged_at_the_verdict,
    holders_include_custom_roles,
    a_relation_is_read_at_the_verdict,
    a_relation_that_a_field_confers_is_asked_of_the_source,
    links_lead_to_the_approver,
    without_a_source_a_relation_matches_nobody,
    a_failing_source_is_an_outage,
    a_requester_does_not_need_the_source,
    whoever_prepared_the_row_may_not_answer,
    the_excepted_are_bound_into_the_token,
    the_floor_overrides_self_confirmation,
    a_vouched_verdict_passes_over_the_stages_only,
    a_wildcard_keeps_an_inherited_approval,
    an_agent_and_its_principal_are_no_part_of_the_quorum,
);

async fn any_of_and_all_of_combine_users_and_roles(world: World) {
    for (id, approver) in [(1, person("zoe", &[])), (2, person("bob", &["finance", "legal"]))] {
        let request = asked(world.enforce(&alice(), claim::Either, &claim(id)).await);
        assert_eq!(world.sign(&finance("carol"), &request).await, "NotEligible");
        assert_eq!(world.sign(&member("globex", "zoe", &[]), &request).await, "NotFound");
        assert_eq!(world.sign(&approver, &request).await, "approved");
    }
}

async fn assurance_is_judged_at_the_verdict(world: World) {
    let request = asked(world.enforce(&alice(), claim::Strong, &claim(1)).await);
    let with = |method: &str, subject: Subject| {
        subject.with_assurance(
            Assurance::new().amr([method]).signed_in_at(permdock_tests::after(&world.clock, 0)),
        )
    };
    assert_eq!(world.sign(&finance("bob"), &request).await, "WeakSignIn");
    assert_eq!(world.sign(&with("pwd", finance("bob")), &request).await, "WeakSignIn");
    assert_eq!(world.sign(&with("mfa", person("eve", &[])), &request).await, "NotEligible");
    let earlier = with("mfa", finance("bob"));
    world.clock.advance("6m");
    assert_eq!(world.sign(&earlier, &request).await, "WeakSignIn");
    assert_eq!(answer(world.reject(&earlier, request.id, None).await), "WeakSignIn");
    assert_eq!(world.sign(&with("mfa", finance("bob")), &request).await, "approved");
}

async fn holders_include_custom_roles(world: World) {
    let request = asked(world.enforce(&alice(), claim::Held, &claim(1)).await);
    let rita = |tenant: &str| {
        let role = CustomRole::new(tenant, "reviewer", ["books.review"]).unwrap();
        person("rita", &["reviewer"]).with_custom_roles([&role])
    };
    assert_eq!(world.sign(&person("rita", &["reviewer"]), &request).await, "NotEligible");
    assert_eq!(world.sign(&rita("globex"), &request).await, "NotEligible");
    assert_eq!(world.sign(&rita("acme"), &request).await, "pending");
    assert_eq!(world.sign(&finance("bob"), &request).await, "approved");
}

async fn a_relation_is_read_at_the_verdict(world: World) {
    let (sam, sue, stored) = (person("sam", &[]), person("sue", &[]), &world.relations.inner);
    stored.insert("claim", 1, "sponsor", Holder::id("sam"));
    stored.insert("claim", 2, "sponsor", Holder::id("sam"));
    let request = asked(world.enforce(&alice(), claim::Sponsored, &claim(1)).await);
    assert_eq!(world.inbox(&sam).await, [request.id]);
    stored.remove("claim", 1, "sponsor", &Holder::id("sam"));
    stored.insert("claim", 1, "sponsor", Holder::id("sue"));
    assert_eq!(world.sign(&sam, &request).await, "NotEligible");
    assert_eq!(world.sign(&member("globex", "sue", &[]), &request).await, "NotFound");
    assert_eq!(world.sign(&sue, &request).await, "approved");
}

async fn a_relation_that_a_field_confers_is_asked_of_the_source(world: World) {
    let row = Claim { checker: Some("cho"), ..claim(1) };
    let request = asked(world.enforce(&alice(), claim::Checked, &row).await);
    world.relations.inner.insert("claim", 1, "checker", Holder::id("new"));
    assert_eq!(world.sign(&person("cho", &[]), &request).await, "NotEligible");
    assert_eq!(world.sign(&person("new", &[]), &request).await, "approved");
}

async fn links_lead_to_the_approver(world: World) {
    let mut requests = Vec::new();
    for (id, lead) in [(1, "lee"), (2, "liz")] {
        world.relations.inner.insert("claim", id, "report", Holder::id(id + 10));
        world.relations.inner.insert("report", id + 10, "team", Holder::id(id + 20));
        world.relations.inner.insert("team", id + 20, "lead", Holder::id(lead));
        requests.push(asked(world.enforce(&alice(), claim::Led, &claim(id)).await));
    }
    let liz = person("liz", &[]);
    assert_eq!(world.inbox(&liz).await, [requests[1].id]);
    assert_eq!(world.sign(&liz, &requests[0]).await, "NotEligible");
    assert_eq!(world.sign(&liz, &requests[1]).await, "approved");
}

async fn without_a_source_a_relation_matches_nobody(world: World) {
    world.relations.inner.insert("claim", 1, "sponsor", Holder::id("sam"));
    let request = asked(world.enforce(&alice(), claim::Sponsored, &claim(1)).await);
    let blind = (world.builder)().build().unwrap();
    assert_eq!(answer(blind.approve(&person("sam", &[]), request.id, None).await), "NotEligible");
}

async fn a_failing_source_is_an_outage(world: World) {
    let sam = person("sam", &[]);
    world.relations.inner.insert("claim", 1, "sponsor", Holder::id("sam"));
    let request = asked(world.enforce(&alice(), claim::Sponsored, &claim(1)).await);
    world.relations.health.set(Health::Down("no route"));
    assert_eq!(world.sign(&sam, &request).await, "unavailable");
    let page = world.pending(&sam, Paging::default()).await;
    assert!(matches!(page, Err(RequestError::Unavailable(_))));
    world.relations.health.set(Health::Up);
    assert_eq!(world.sign(&sam, &request).await, "approved");
}

async fn a_requester_does_not_need_the_source(world: World) {
    let request = asked(world.enforce(&alice(), claim::Sponsored, &claim(1)).await);
    world.relations.health.set(Health::Down("no route"));
    assert_eq!(answer(world.request(&alice(), request.id).await), "pending");
    assert_eq!(answer(world.request(&person("sam", &[]), request.id).await), "unavailable");
    assert_eq!(world.mine(&alice(), Paging::default()).await.unwrap().items.len(), 1);
    let history = world.history(&person("aud", &["auditor"]), Paging::default()).await;
    assert_eq!(history.unwrap().items.len(), 1);
    assert_eq!(world.inbox(&alice()).await, []);
    assert_eq!(answer(world.cancel(&alice(), request.id).await), "cancelled");
}

async fn whoever_prepared_the_row_may_not_answer(world: World) {
    let row = Claim { checker: Some("cho"), editors: vec!["ed", "eve"], ..claim(1) };
    let request = asked(world.enforce(&alice(), claim::Touched, &row).await);
    for id in ["pat", "cho", "ed", "eve"] {
        assert_eq!(world.sign(&finance(id), &request).await, "Excepted");
        assert_eq!(answer(world.reject(&finance(id), request.id, None).await), "Excepted");
        assert_eq!(world.inbox(&finance(id)).await, []);
    }
    assert_eq!(world.sign(&finance("bob"), &request).await, "approved");
    let untouched = asked(world.enforce(&alice(), claim::Touched, &claim(2)).await);
    assert_eq!(untouched.approvers.except, ["pat"]);
}

async fn the_excepted_are_bound_into_the_token(world: World) {
    let request = asked(world.enforce(&alice(), claim::Prepared, &claim(1)).await);
    assert_eq!(world.sign(&finance("pat"), &request).await, "Excepted");
    assert_eq!(world.sign(&finance("bob"), &request).await, "approved");
    for (author, expected) in [("bob", "stale-approval"), ("pat", "runs")] {
        let row = Claim { author, ..claim(1) };
        let resumed = world.resume(&alice(), claim::Prepared, &row, request.token).await;
        assert_eq!(outcome(resumed), expected);
    }
}

async fn the_floor_overrides_self_confirmation(world: World) {
    let strict = (world.builder)().require_distinct_approver().build().unwrap();
    let request = asked(strict.enforce(&alice(), claim::Confirm, &claim(1)).await);
    assert_eq!(answer(strict.approve(&alice(), request.id, None).await), "IsPrincipal");
    let vouched = strict.vouch(&alice(), request.id, Verdict::Approve, "owner", None).await;
    assert_eq!(answer(vouched), "IsPrincipal");
    assert!(strict.pending(&alice(), Paging::default()).await.unwrap().items.is_empty());
    // The request remembers the floor, and a handle that has one applies it to any request.
    assert_eq!(world.sign(&alice(), &request).await, "IsPrincipal");
    let lax = asked(world.enforce(&alice(), claim::Confirm, &claim(2)).await);
    assert_eq!(answer(strict.approve(&alice(), lax.id, None).await), "IsPrincipal");
    assert_eq!(world.sign(&alice(), &lax).await, "approved");
}

async fn a_vouched_verdict_passes_over_the_stages_only(world: World) {
    let (agent, route) = (through("bot", alice()), Route { to: "DE" });
    let request = asked(world.enforce(&agent, claim::Modelled, (&claim(1), &route)).await);
    assert_eq!(world.sign(&finance("bob"), &request).await, "pending");
    let outsider = member("globex", "olga", &[]);
    for (who, rule, expected) in [
        (&alice(), "on-call", "IsPrincipal"),
        (&person("bot", &[]), "on-call", "IsActor"),
        (&through("other", finance("carol")), "on-call", "NotHuman"),
        (&finance("pat"), "on-call", "Excepted"),
        (&finance("bob"), "on-call", "Repeated"),
        (&outsider, " ", "invalid rule"),
        (&outsider, "on-call", "approved"),
        (&finance("carol"), "on-call", "already approved"),
    ] {
        assert_eq!(
            answer(world.vouch(who, request.id, Verdict::Approve, rule, None).await),
            expected
        );
    }
    assert_eq!(world.reread(&request).await.vouched.as_deref(), Some("on-call"));
    let resumed = world.resume(&agent, claim::Modelled, (&claim(1), &route), request.token).await;
    assert_eq!(outcome(resumed), "runs");

    let other = asked(world.enforce(&alice(), claim::Chain, &claim(2)).await);
    let rejected = world.vouch(&outsider, other.id, Verdict::Reject, "on-call", None).await;
    assert_eq!(answer(rejected), "rejected");
}

async fn a_wildcard_keeps_an_inherited_approval(world: World) {
    let decided = world.enforce(&person("ada", &["admin"]), claim::Inherited, &claim(1)).await;
    assert_eq!(outcome(decided), "needs 1 approval from finance");
}

async fn an_agent_and_its_principal_are_no_part_of_the_quorum(world: World) {
    let request = asked(world.enforce(&through("bot", alice()), claim::Release, &claim(1)).await);
    for (id, expected) in [
        ("bot", "IsActor"),
        ("alice", "IsPrincipal"),
        ("bob", "pending"),
        ("bob", "Repeated"),
        ("carol", "approved"),
    ] {
        assert_eq!(world.sign(&finance(id), &request).await, expected);
    }
}
