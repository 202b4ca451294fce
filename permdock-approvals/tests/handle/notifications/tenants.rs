//! A global role of one tenant asks on a row of another, which the records must name.

use permdock_approvals::{DecisionEvent, MemoryStore, PermDock, Refusal, Request};
use permdock_core::prelude::*;
use serde_json::json;

use crate::notifications::support::recorder;

struct User {
    id: &'static str,
    org: &'static str,
    staff: Role,
}

struct Account {
    id: u32,
    org: &'static str,
}

define_permissions! {
    principal: User { id: id, tenant: org, global_roles: staff },
    global_roles: [Support],
    account: Account { id: id, tenant: org, actions: [Close] },
}

#[policy]
fn accounts() {
    allow(account::Close).to(Role::Support).approval(human());
}

fn sam() -> Subject {
    Subject::new(User { id: "sam", org: "acme", staff: Role::Support })
}

async fn ask(permdock: &PermDock<All>) -> Request {
    match permdock.enforce(&sam(), account::Close, &Account { id: 1, org: "globex" }).await {
        Err(Refusal::ApprovalRequired(request)) => *request,
        other => panic!("expected a request: {other:?}"),
    }
}

#[tokio::test]
async fn the_request_and_its_events_name_the_rows_tenant() {
    let (notifier, recording) = recorder();
    let permdock =
        PermDock::builder().store(MemoryStore::new()).notifier(notifier).build().unwrap();
    let sent = json!(ask(&permdock).await);
    assert_eq!(sent["tenant"], "globex");
    assert_eq!(sent["subject"]["principal"]["tenant"], "acme");
    assert_eq!(serde_json::from_value::<Request>(sent).unwrap().tenant(), Some("globex"));
    drop(permdock);
    assert_eq!(json!(recording.all().await)[0]["data"]["tenant"], "globex");
}

#[tokio::test]
async fn a_decision_event_names_it() {
    let (sender, events) = std::sync::mpsc::channel();
    let sink = move |event: &DecisionEvent| Ok(sender.send(json!(event))?);
    ask(&PermDock::builder().store(MemoryStore::new()).sink(sink).build().unwrap()).await;
    let event = events.recv().unwrap();
    assert_eq!(
        (&event["tenant"], &event["principal"]["tenant"]),
        (&json!("globex"), &json!("acme"))
    );
}
