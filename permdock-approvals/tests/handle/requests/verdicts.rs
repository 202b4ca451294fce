//! Who may answer.

use permdock_approvals::Paging;

use crate::requests::policy::*;
use crate::requests::world::{World, answer, asked};

on_every_store!(
    the_wrong_person_can_neither_approve_nor_reject,
    one_person_signs_once,
    identity_is_issuer_plus_id,
    a_principal_may_confirm_where_the_rule_says_so,
    a_named_user_belongs_to_an_issuer,
    the_rows_tenant_answers_for_a_global_requester,
    people_without_a_tenant_are_not_colleagues,
    only_those_concerned_can_read_it,
    a_note_has_a_limit,
);

async fn the_wrong_person_can_neither_approve_nor_reject(world: World) {
    let request = asked(world.enforce(&through("bot", alice()), bill::Release, &bill()).await);
    for (subject, expected) in [
        (Subject::anonymous().human(), "anonymous"),
        (person("victor", &[Role::Clerk]), "approver-not-eligible"),
        (finance("alice"), "approver-is-principal"),
        (finance("bot"), "approver-is-actor"),
        (through("bot", finance("bob")), "approver-is-actor"),
        (through("helper", finance("bob")), "approver-not-human"),
        (Subject::new(user("api-key", &[Role::Finance])), "approver-not-human"),
        (in_org(Some("globex"), finance("bob")), "not found"),
        (in_org(None, finance("bob")), "not found"),
    ] {
        assert_eq!(world.sign(&subject, &request).await, expected, "{subject:?}");
        assert_eq!(answer(world.reject(&subject, request.id, None).await), expected, "{subject:?}");
        let waiting = world.pending(&subject, Paging::default()).await;
        assert_eq!(waiting.map_or(0, |page| page.items.len()), 0, "{subject:?}");
    }
    let unknown = uuid::Uuid::nil().to_string().parse().unwrap();
    assert_eq!(answer(world.approve(&finance("bob"), unknown, None).await), "not found");
    assert_eq!(world.request(&alice(), request.id).await.unwrap(), request);
}

async fn one_person_signs_once(world: World) {
    let request = world.release().await;
    assert_eq!(world.sign(&finance("bob"), &request).await, "pending");
    assert_eq!(world.sign(&finance("bob"), &request).await, "repeated");
    assert_eq!(world.sign(&person("bob", &[Role::Controller]), &request).await, "repeated");
    assert_eq!(answer(world.reject(&finance("bob"), request.id, None).await), "repeated");
    assert_eq!(world.sign(&person("carol", &[Role::Controller]), &request).await, "approved");
    assert_eq!(world.sign(&finance("dave"), &request).await, "already approved");
    assert_eq!(answer(world.reject(&finance("dave"), request.id, None).await), "already approved");
}

async fn identity_is_issuer_plus_id(world: World) {
    let request = world.release().await;
    let namesake = |issuer| from_issuer(issuer, finance("alice"));
    assert_eq!(world.sign(&namesake(Some("partner")), &request).await, "pending");
    assert_eq!(world.sign(&namesake(Some("partner")), &request).await, "repeated");
    assert_eq!(world.sign(&namesake(None), &request).await, "approved");
}

async fn a_principal_may_confirm_where_the_rule_says_so(world: World) {
    let agent = through("bot", alice());
    let request = asked(world.enforce(&agent, bill::Confirm, &bill()).await);
    assert_eq!(world.sign(&agent, &request).await, "approver-is-actor");
    assert_eq!(world.sign(&Subject::new(user("alice", &[])), &request).await, "approver-not-human");
    assert_eq!(world.sign(&alice(), &request).await, "approved");
    world.resume(&agent, bill::Confirm, &bill(), request.token).await.unwrap();
}

async fn a_named_user_belongs_to_an_issuer(world: World) {
    let named = |id, issuer| from_issuer(issuer, person(id, &[]));
    for (id, approver) in (0..).zip([named("bob", Some("sso")), named("zoe", Some("partner"))]) {
        let request = asked(world.enforce(&alice(), bill::Sign, &Bill { id, ..bill() }).await);
        for other in [
            named("bob", Some("partner")),
            named("bob", None),
            named("zoe", Some("sso")),
            finance("carol"),
        ] {
            assert_eq!(world.sign(&other, &request).await, "approver-not-eligible", "{other:?}");
        }
        let elsewhere = in_org(Some("globex"), approver.clone());
        assert_eq!(world.sign(&elsewhere, &request).await, "not found");
        assert_eq!(world.sign(&approver, &request).await, "approved");
    }
}

async fn the_rows_tenant_answers_for_a_global_requester(world: World) {
    let operator = Subject::new(User { staff: vec![Role::Operator], ..user("olga", &[]) });
    let theirs = Bill { org: "globex", ..bill() };
    let request = asked(world.enforce(&operator, bill::Pay, &theirs).await);
    assert_eq!(request.tenant(), Some("globex"));
    assert_eq!(world.sign(&finance("bob"), &request).await, "not found");
    assert_eq!(world.sign(&in_org(Some("globex"), finance("gina")), &request).await, "approved");
    assert_eq!(answer(world.request(&operator, request.id).await), "approved");
    world.resume(&operator, bill::Pay, &theirs, request.token).await.unwrap();
}

async fn people_without_a_tenant_are_not_colleagues(world: World) {
    let request = asked(world.enforce(&in_org(None, alice()), refund::Create, &REFUND).await);
    let stranger = in_org(None, person("sam", &[]));
    assert_eq!(world.sign(&stranger, &request).await, "approver-not-eligible");
    assert_eq!(answer(world.request(&stranger, request.id).await), "not found");
    assert_eq!(world.sign(&finance("bob"), &request).await, "not found");
}

async fn only_those_concerned_can_read_it(world: World) {
    let request = asked(world.enforce(&through("bot", alice()), bill::Release, &bill()).await);
    for (subject, expected) in [
        (alice(), "pending"),
        (through("bot", alice()), "pending"),
        (finance("bob"), "pending"),
        (person("dana", &[Role::Cfo]), "pending"),
        (through("other", alice()), "not found"),
        (through("helper", finance("bob")), "not found"),
        (person("erin", &[Role::Clerk]), "not found"),
        (from_issuer(None, alice()), "not found"),
        (in_org(Some("globex"), alice()), "not found"),
        (in_org(Some("globex"), finance("bob")), "not found"),
        (Subject::anonymous(), "anonymous"),
    ] {
        assert_eq!(answer(world.request(&subject, request.id).await), expected, "{subject:?}");
    }
}

async fn a_note_has_a_limit(world: World) {
    let (bob, request) = (finance("bob"), world.release().await);
    let longest = "é".repeat(1_997) + "\0\n<";
    let refused = world.approve(&bob, request.id, Some(&format!("{longest}x"))).await;
    assert_eq!(answer(refused), "invalid note");
    world.approve(&bob, request.id, Some(&longest)).await.unwrap();
    assert_eq!(world.release().await.approvals[0].note, Some(longest));
}
