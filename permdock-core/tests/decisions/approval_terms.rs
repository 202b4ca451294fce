//! Which approvals apply to a call, and what they come to together.

use permdock_approvals::{MemoryStore, PermDock, Refusal, Request};
use permdock_core::Permission;
use permdock_core::prelude::*;
use serde_json::json;

use crate::support::{DOC, Doc, User, said, user};

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Clerk, Senior: Clerk, Director: Clerk, Finance, Legal, Cfo],
    doc: Doc {
        id: id,
        version: size,
        actions: [Pay, Merge, Forward, Backward, BothEscalate, OneEscalates],
    },
}

#[policy]
fn rules() {
    allow(doc::Pay).to(Role::Clerk).approval(by(Role::Finance)).named("routine");
    ask(doc::Pay).when(|doc, _| doc.size > 100).approval(by(Role::Cfo)).named("large");
    allow(doc::Pay).to(Role::Senior).when(|doc, user| doc.owner != user.id).waives("routine");
    allow(doc::Pay).to(Role::Director).waives(["routine", "large"]).approval(by(Role::Legal));
    deny(doc::Pay).when(|doc, _| doc.locked);

    allow([doc::Merge, doc::Forward, doc::Backward]).to(Role::Clerk);
    ask(doc::Merge).approval(by(Role::Finance).quorum(3).ttl("40m").distinct(false).show([owner]));
    ask(doc::Merge)
        .approval(by(Role::Finance).ttl("5m").stale_on(ResourceChange).show([owner, id]));

    ask(doc::Forward).approval(by(Role::Finance));
    ask([doc::Forward, doc::Backward]).approval(by(Role::Legal));
    ask(doc::Backward).approval(by(Role::Finance));

    allow([doc::BothEscalate, doc::OneEscalates])
        .to(Role::Clerk)
        .approval(by(Role::Finance).escalate("5m", Role::Cfo));
    ask(doc::BothEscalate).approval(by(Role::Finance).escalate("9m", Role::Legal));
    ask(doc::OneEscalates).approval(by(Role::Finance));
}

async fn request<P>(role: &'static str, permission: P, doc: &Doc) -> Request
where
    P: Permission<Policy = All, Row = Doc, Input = (), Shape = permdock_core::engine::OnRow>,
{
    let permdock = PermDock::new(MemoryStore::new());
    match permdock.enforce(&Subject::new(user(&[role])), permission, doc).await {
        Err(Refusal::ApprovalRequired(request)) => *request,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_waiver_lifts_only_what_it_names_and_only_while_it_matches() {
    let senior = Subject::new(user(&["senior"]));
    let (small, large) = (Doc { owner: "bob", ..DOC }, Doc { owner: "bob", size: 101, ..DOC });
    assert_eq!(said(senior.decide(doc::Pay, &small)), "granted");
    assert_eq!(said(senior.decide(doc::Pay, &Doc { locked: true, ..small })), "deny");
    for (role, doc, needs) in [
        ("clerk", small, "1 approval from finance"),
        ("clerk", large, "1 approval from cfo and 1 approval from finance"),
        ("senior", DOC, "1 approval from finance"),
        ("senior", large, "1 approval from cfo"),
        ("director", large, "1 approval from legal"),
    ] {
        assert_eq!(request(role, doc::Pay, &doc).await.approvers.to_string(), needs, "{role}");
    }
}

#[tokio::test]
async fn the_same_approvers_merge_to_the_strictest_terms() {
    let merged = request("clerk", doc::Merge, &DOC).await;
    assert_eq!(
        json!(merged.approvers),
        json!({ "stages": [{ "by": [{ "roles": ["finance"] }], "quorum": 3 }], "distinct": true })
    );
    assert_eq!(merged.expires_at.duration_since(merged.created_at).as_mins(), 5);
    assert_eq!(json!(merged.summary), json!({ "id": 1, "owner": "ann" }));
    assert_ne!(merged.token, request("clerk", doc::Merge, &Doc { size: 11, ..DOC }).await.token);
}

#[tokio::test]
async fn the_order_of_rules_does_not_order_the_stages() {
    let forward = request("clerk", doc::Forward, &DOC).await.approvers;
    assert_eq!(forward.stages.len(), 2);
    assert_eq!(forward, request("clerk", doc::Backward, &DOC).await.approvers);
}

#[tokio::test]
async fn a_stand_in_must_satisfy_every_merged_approval() {
    let both = request("clerk", doc::BothEscalate, &DOC).await.approvers;
    assert_eq!(
        json!(both.stages[0].escalations[0]),
        json!({ "after": 540, "to": [{ "roles": ["cfo", "legal"] }] })
    );
    let one = request("clerk", doc::OneEscalates, &DOC).await.approvers;
    assert_eq!(one.stages[0].escalations, []);
}
