//! What a decision event says, and which calls have one.

use std::sync::mpsc::{Receiver, channel};

use permdock_approvals::{DecisionEvent, Outcome, PermDock};
use permdock_core::{Activation, Actor, Check, Reason};
use serde_json::json;

use crate::enforcement::bank::*;
use crate::enforcement::policy::{All, Subject, access, account, report};

on_each_store! {
    an_event_names_the_call_its_caller_and_its_rule,
    an_ask_and_its_resume_share_their_token,
    a_denial_carries_its_reasons,
    broken_glass_is_on_record,
    no_event_holds_row_or_input_data,
    a_check_that_enforces_nothing_has_no_event,
}

async fn observed(bank: &Bank) -> (PermDock<All>, Receiver<DecisionEvent>) {
    let (sender, events) = channel();
    let sink = move |event: &DecisionEvent| Ok(sender.send(event.clone())?);
    (bank.another(|builder| builder.sink(sink)).await, events)
}

/// Every event so far: the sink ends with its handle, once it has caught up.
#[track_caller]
fn all<const N: usize>(
    handle: PermDock<All>,
    events: Receiver<DecisionEvent>,
) -> [DecisionEvent; N] {
    drop(handle);
    Vec::from_iter(events).try_into().unwrap()
}

async fn an_event_names_the_call_its_caller_and_its_rule(bank: Bank) {
    let (handle, events) = observed(&bank).await;
    let bot = person("tess", "acme", &["teller", "wizard"])
        .with_actor(Actor::agent("bot"))
        .with_all_scopes();
    handle.enforce(&bot, account::Wire, (&account(), &transfer(5))).await.unwrap();

    let [event] = all(handle, events);
    let rule = event.rule.as_ref().unwrap();
    let source = include_str!("policy.rs").lines().nth(rule.line as usize - 1).unwrap();
    assert_eq!(source.trim(), "allow(account::Wire).to(Role::Teller);");
    assert!(rule.file.ends_with("policy.rs"), "{rule}");
    let expected = json!({
        "at": "2030-01-01T00:00:00Z",
        "outcome": "granted",
        "permission": "account.wire",
        "tenant": "acme",
        "resource": { "type": "account", "id": "a1" },
        "rule": { "effect": "allow", "role": "teller", "permission": "account.wire", "file": rule.file, "line": rule.line },
        "principal": { "id": "tess", "tenant": "acme", "roles": ["teller"] },
        "actor": { "id": "bot", "kind": "agent" },
        "token": event.token.unwrap(),
        "request": null,
        "denials": [],
        "obligations": [],
        "unknownRoles": ["wizard"],
        "adapter": "direct",
    });
    assert_eq!(json!(event), expected);
}

async fn an_ask_and_its_resume_share_their_token(bank: Bank) {
    let (handle, events) = observed(&bank).await;
    let (tess, args) = (teller(), (&account(), &transfer(500)));
    let request = bank.approved(handle.enforce(&tess, account::Wire, args).await).await;
    handle.resume(&tess, account::Wire, args, request.token).await.unwrap();
    handle.resume(&tess, account::Wire, args, request.token).await.unwrap_err();

    let outcomes = all(handle, events).map(|event| {
        assert_eq!((event.token, event.request), (Some(request.token), Some(request.id)));
        assert_eq!(event.rule.unwrap().name, Some("large"));
        event.outcome
    });
    assert_eq!(outcomes, [Outcome::ApprovalRequired, Outcome::Granted, Outcome::Denied]);
}

async fn a_denial_carries_its_reasons(bank: Bank) {
    let (handle, events) = observed(&bank).await;
    handle.enforce(&teller(), account::Read, &sealed()).await.unwrap_err();
    handle.enforce(&Subject::anonymous(), account::Read, &account()).await.unwrap_err();
    bank.enforce(&senior(), account::Wire, (&account(), &transfer(500))).await.unwrap();
    handle.enforce(&senior(), account::Wire, (&account(), &transfer(500))).await.unwrap_err();

    let told = all(handle, events).map(|event| {
        assert_eq!((event.outcome, event.token), (Outcome::Denied, None));
        (event.denials[0].reason, event.rule.and_then(|rule| rule.name), event.principal.is_some())
    });
    assert_eq!(
        told,
        [
            (Reason::Deny, Some("sealed"), true),
            (Reason::Anonymous, None, false),
            (Reason::Limit, None, true)
        ]
    );
}

async fn broken_glass_is_on_record(bank: Bank) {
    let (handle, events) = observed(&bank).await;
    handle
        .enforce(&teller().break_glass("fraud", "case 12"), account::Read, &sealed())
        .await
        .unwrap();
    let [event] = all(handle, events);
    assert_eq!(
        json!(event.obligations),
        json!([{ "kind": "review" }, { "kind": "justify", "reason": "case 12" }])
    );
    assert_eq!(event.rule.unwrap().effect, "break_glass");
}

async fn no_event_holds_row_or_input_data(bank: Bank) {
    let (handle, events) = observed(&bank).await;
    let (tess, args) = (teller(), (&account(), &transfer(918_273_645)));
    let request = bank.approved(handle.enforce(&tess, account::Send, args).await).await;
    assert!(json!(request.summary).to_string().contains("private memo"));
    handle.resume(&tess, account::Send, args, request.token).await.unwrap();
    handle.enforce(&manager(), account::Send, args).await.unwrap_err();
    handle.enforce(&tess, access::Audit, &Activation::because("private reason")).await.unwrap();

    let events: [_; 4] = all(handle, events);
    let text = format!("{events:?} {}", json!(events)).to_lowercase();
    assert!(!text.contains("private") && !text.contains("918273645"), "{text}");
}

async fn a_check_that_enforces_nothing_has_no_event(bank: Bank) {
    let (handle, events) = observed(&bank).await;
    let (tess, checks) = (teller(), [Check::new(report::Export, ())]);
    assert!(handle.inform(&tess, &checks).await.unwrap().can(report::Export, ()));
    handle.simulate(&tess, &checks, permdock_tests::after(&bank.clock, 0)).await.unwrap();
    let [] = all(handle, events);
}
