//! Asking, waiting and resuming.

use std::sync::Arc;
use std::time::Duration;

use permdock_tests::run_case;
use rmcp::model::{CallToolResponse, ElicitationAction, ProtocolVersion};
use serde_json::json;
use tokio::task::JoinSet;

use crate::mcp::client::{Host, request};
use crate::mcp::library::Library;
use crate::mcp::service::{INBOX, Service, refund};

#[test]
fn a_client_with_links_gets_input_required_with_the_inbox_and_the_token() {
    run_case(async {
        let service = Service::start().await;
        let agent = Host::with_links().connect(&service.server, "alice-agent").await;
        let first = agent.0.call_tool_once(request("create_refund", refund(250))).await.unwrap();
        let CallToolResponse::InputRequired(first) = first else { panic!("{first:?}") };
        let first = json!(first);

        let same = service.client("alice-agent").await.call("create_refund", refund(250)).await;
        let same = same.pending();
        let id = same["approval"]["id"].as_str().unwrap();
        assert_eq!(first["requestState"], same["token"]);
        let asked = &first["inputRequests"]["permdock-approval"];
        assert_eq!(asked["method"], "elicitation/create");
        assert_eq!(asked["params"]["mode"], "url");
        assert_eq!(asked["params"]["url"], format!("{INBOX}?request={id}"));
        let stored = service.server.get(&format!("/approvals/{id}")).by("bob").await.expect(200);
        assert_eq!(stored.json["adapter"], "mcp");
    });
}

#[test]
fn accept_is_no_approval_and_a_later_call_resumes_once() {
    run_case(async {
        let service = Service::start().await;
        let agent = Host::with_links().connect(&service.server, "alice-agent").await;
        let pending = agent.call("create_refund", refund(250)).await.pending();
        assert_eq!(agent.links(), [pending["approval"]["at"].as_str().unwrap()]);
        assert!(pending["detail"].as_str().unwrap().ends_with("with the same arguments."));
        assert_eq!(service.refunds_paid().await, 0);

        service.clock.advance("20m");
        service.approve(&pending, "bob").await;
        assert_eq!(agent.call("create_refund", refund(250)).await.json()["amount"], 250);
        agent.call("create_refund", refund(250)).await.not_resumed("approval-consumed");
        assert_eq!((service.refunds_paid().await, agent.links().len()), (1, 1));
    });
}

#[test]
fn a_held_call_runs_when_its_quorum_is_reached() {
    run_case(async {
        let service = Service::patient().await;
        let payout = service.payout(false).await;
        let agent = Host::with_links().connect(&service.server, "alice-agent").await;
        let (released, ()) = tokio::join!(agent.call("release_payout", payout), async {
            let id = agent.shown().await;
            service.answer(&id, "approve", "bob").await;
            service.answer(&id, "approve", "carol").await;
        });
        assert_eq!(released.json()["released"], true);
    });
}

#[test]
fn a_held_call_ends_with_a_rejection() {
    run_case(async {
        let service = Service::patient().await;
        let agent = Host::with_links().connect(&service.server, "alice-agent").await;
        let (outcome, ()) = tokio::join!(agent.call("create_refund", refund(250)), async {
            service.answer(&agent.shown().await, "reject", "bob").await;
        });
        outcome.not_resumed("approval-rejected");
        assert_eq!(service.refunds_paid().await, 0);
    });
}

#[test]
fn a_held_call_is_decided_again_for_whoever_the_caller_is_by_then() {
    run_case(async {
        let library = Library::start();
        let ann = Host::with_links().connect(&library.server, "ann").await;
        let (outcome, ()) = tokio::join!(ann.call("purge", json!({ "shelf": "A" })), async {
            let id = ann.shown().await;
            library.until_held().await;
            library.suspend();
            library.approve(&id).await;
        });
        assert_eq!(outcome.problem(403)["denials"][0]["reason"], "deny");
        assert_eq!(library.runs(), 0);
    });
}

#[test]
fn a_held_call_that_is_cancelled_does_not_ask_again() {
    run_case(async {
        let library = Library::start();
        let ann = Host::with_links().connect(&library.server, "ann").await;
        let (outcome, ()) = tokio::join!(ann.call("purge", json!({ "shelf": "A" })), async {
            let id = ann.shown().await;
            library.until_held().await;
            library.cancel(&id).await;
        });
        assert_eq!(outcome.problem(409)["reason"], "approval-cancelled");
    });
}

#[test]
fn a_declined_link_is_answered_without_holding() {
    run_case(async {
        let service = Service::patient().await;
        for answer in [ElicitationAction::Decline, ElicitationAction::Cancel] {
            let agent = Host { answer, ..Host::with_links() };
            let agent = agent.connect(&service.server, "alice-agent").await;
            agent.call("create_refund", refund(250)).await.pending();
            assert_eq!(agent.links().len(), 1);
        }
    });
}

#[test]
fn other_clients_get_the_token_in_an_error_and_resume_without_it() {
    run_case(async {
        let service = Service::patient().await;
        let hosts = [
            Host { version: ProtocolVersion::V_2025_11_25, ..Host::with_links() },
            Host { version: ProtocolVersion::V_2025_06_18, ..Host::plain() },
            Host { version: ProtocolVersion::V_2025_03_26, ..Host::plain() },
            Host { elicitation: json!({ "form": {} }), ..Host::with_links() },
            Host::plain(),
        ];
        for (amount, host) in (201..).zip(hosts) {
            let agent = host.connect(&service.server, "alice-agent").await;
            let pending = agent.call("create_refund", refund(amount)).await.pending();
            assert_eq!(agent.call("create_refund", refund(amount)).await.pending(), pending);
            service.approve(&pending, "bob").await;
            assert_eq!(agent.call("create_refund", refund(amount)).await.json()["amount"], amount);
            assert!(agent.links().is_empty());
        }
    });
}

#[test]
fn without_an_inbox_url_there_is_no_link_to_show() {
    run_case(async {
        let service = Service::open(None, Duration::ZERO).await;
        let agent = Host::with_links().connect(&service.server, "alice-agent").await;
        agent.call("create_refund", refund(250)).await.pending();
        assert!(agent.links().is_empty());
    });
}

#[test]
fn request_state_never_stands_in_for_the_call() {
    run_case(async {
        let service = Service::start().await;
        let agent = service.client("alice-agent").await;
        let approved = agent.call("create_refund", refund(250)).await.pending();
        service.approve(&approved, "bob").await;
        let carrying = |arguments| {
            let accept = [("permdock-approval".to_owned(), json!({ "action": "accept" }))];
            request("create_refund", arguments)
                .with_request_state(approved["token"].as_str().unwrap())
                .with_input_responses(accept.into())
        };

        let with_more = json!({ "amount": 250, "to": "customer", "unread": true });
        for arguments in [refund(250_000), with_more] {
            assert_ne!(agent.send(carrying(arguments)).await.pending()["token"], approved["token"]);
        }
        service.client("alice").await.send(carrying(refund(250))).await.pending();
        assert_eq!(service.refunds_paid().await, 0);
        agent.send(request("create_refund", refund(250)).with_request_state("junk")).await.json();
    });
}

#[test]
fn approvers_see_the_tool_and_the_names_of_its_other_arguments() {
    run_case(async {
        let service = Service::start().await;
        let (agent, mut payout) =
            (service.client("alice-agent").await, service.payout(false).await);
        let seen = async |tool, arguments| {
            let id = agent.call(tool, arguments).await.pending()["approval"]["id"].take();
            let path = format!("/approvals/{}", id.as_str().unwrap());
            service.server.get(&path).by("bob").await.expect(200).json
        };
        let plain = seen("create_refund", refund(250)).await;
        assert!(plain["tool"] == "create_refund" && plain.get("unshown").is_none(), "{plain}");
        payout["password"] = json!("hunter2");
        let more = seen("release_payout", payout).await;
        assert!(more["unshown"] == json!(["password"]) && more.get("token").is_none(), "{more}");
    });
}

#[test]
fn a_changed_row_needs_a_new_approval() {
    run_case(async {
        let service = Service::start().await;
        let (agent, payout) = (service.client("alice-agent").await, service.payout(false).await);
        let first = agent.call("release_payout", payout.clone()).await.pending();
        service.approve(&first, "bob").await;
        service.approve(&first, "carol").await;
        let change = json!({ "payout_id": payout["payout_id"], "amount": 9000 });
        assert_eq!(agent.call("update_payout", change).await.json()["amount"], 9000);
        assert_ne!(agent.call("release_payout", payout).await.pending()["token"], first["token"]);
    });
}

#[test]
fn simultaneous_retries_run_once() {
    run_case(async {
        let service = Service::start().await;
        let old = Host { version: ProtocolVersion::V_2025_11_25, ..Host::plain() };
        let agents = [
            Arc::new(service.client("alice-agent").await),
            Arc::new(old.connect(&service.server, "alice-agent").await),
        ];
        let pending = agents[0].call("create_refund", refund(250)).await.pending();
        service.approve(&pending, "bob").await;

        let retries: JoinSet<_> = (agents.iter().cycle().take(16).cloned())
            .map(|agent| async move { agent.call("create_refund", refund(250)).await })
            .collect();
        let (ran, refused): (Vec<_>, Vec<_>) =
            retries.join_all().await.into_iter().partition(|outcome| outcome.ran());
        assert_eq!((ran.len(), service.refunds_paid().await), (1, 1));
        refused.into_iter().for_each(|outcome| outcome.not_resumed("approval-consumed"));
    });
}

#[test]
fn a_tool_that_rolls_back_leaves_its_approval_unspent() {
    run_case(async {
        let service = Service::start().await;
        let (agent, mut database) = (service.client("alice-agent").await, service.database().await);
        service.approve(&agent.call("create_refund", refund(250)).await.pending(), "bob").await;

        let fail =
            "CREATE TRIGGER jam BEFORE INSERT ON refunds BEGIN SELECT RAISE(ABORT, 'jam'); END";
        sqlx::raw_sql(fail).execute(&mut database).await.unwrap();
        agent.call("create_refund", refund(250)).await.problem(503);
        sqlx::raw_sql("DROP TRIGGER jam").execute(&mut database).await.unwrap();
        agent.call("create_refund", refund(250)).await.json();
    });
}

#[test]
fn an_approval_is_for_one_tool_and_its_own_parameters() {
    run_case(async {
        let library = Library::start();
        let (ann, shelf) = (library.client("ann").await, json!({ "shelf": "A" }));
        let pending = ann.call("purge", shelf.clone()).await.pending();
        library.approve(pending["approval"]["id"].as_str().unwrap()).await;

        ann.call("purge", json!({ "shelf": "B" })).await.pending();
        ann.call("burn", shelf.clone()).await.pending();
        assert_eq!(ann.call("purge", shelf.clone()).await.text(), "purged A, approved");
        ann.call("purge", shelf).await.not_resumed("approval-consumed");
        assert_eq!(library.runs(), 1);
    });
}
