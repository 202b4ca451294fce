//! What is listed, and how a call is refused.

use std::time::Duration;

use permdock_tests::{Health, logs, run_case};
use rmcp::model::{CacheScope, ProtocolVersion};
use serde_json::json;

use crate::mcp::client::{Host, request};
use crate::mcp::library::{Desk, Library};
use crate::mcp::service::Service;

#[test]
fn the_list_differs_by_caller_and_is_private_to_caches() {
    run_case(async {
        let service = Service::start().await;
        let victor = service.client("victor").await;
        assert_eq!(victor.tools().await, ["health", "list_payouts", "read_payout"]);
        assert_eq!(service.client("alice-agent").await.tools().await.len(), 7);
        assert_eq!(service.client("nobody").await.tools().await, ["health"]);
        let list = victor.0.list_tools(None).await.unwrap();
        assert_eq!((list.cache_scope, list.ttl_ms), (Some(CacheScope::Private), Some(0)));

        let old = Host { version: ProtocolVersion::V_2025_06_18, ..Host::plain() };
        assert_eq!(
            old.connect(&service.server, "victor").await.tools().await,
            victor.tools().await
        );
    });
}

#[test]
fn the_list_follows_relations_teams_scopes_and_denies() {
    run_case(async {
        let (library, book) = (Library::start(), json!({ "book_id": 1 }));
        let bea = library.client("bea").await;
        assert_eq!(bea.tools().await, ["hours", "renew"]);
        assert_eq!(bea.call("renew", json!({ "id": 1 })).await.text(), "renewed 1");
        let tom = library.client("tom").await;
        let tools = tom.tools().await;
        assert!(tools.contains(&"read".into()) && !tools.contains(&"edit".into()), "{tools:?}");
        assert_eq!(tom.call("read", book).await.text(), "book 1");
        assert_eq!(library.client("ann-agent").await.tools().await, ["hours", "read"]);

        let ann = library.client("ann").await;
        assert_eq!(ann.tools().await.len(), 8);
        library.suspend();
        assert_eq!(ann.tools().await, ["edit", "hours", "label", "read", "renew", "search"]);
    });
}

#[test]
fn an_unlisted_tool_is_refused_as_its_route_is() {
    run_case(async {
        let service = Service::start().await;
        for (user, frozen) in [("victor", false), ("alice-agent", true)] {
            let payout = service.payout(frozen).await;
            let path = format!("/payouts/{}/release", payout["payout_id"]);
            let mut over_http = service.server.post(&path).by(user).await.expect(403).json;
            over_http.as_object_mut().unwrap().remove("instance");
            let refused = service.client(user).await.call("release_payout", payout).await;
            assert_eq!(refused.problem(403), over_http);
            assert_eq!(over_http["alternatives"][0], "payout.read");
        }
    });
}

#[test]
fn missing_foreign_and_hidden_rows_look_alike() {
    run_case(async {
        let library = Library::start();
        let (rob, bea) = (library.client("rob").await, library.client("bea").await);
        let missing = rob.call("read", json!({ "book_id": 99 })).await.problem(404);
        for (client, id) in [(&rob, json!(2)), (&rob, json!("x")), (&bea, json!(1))] {
            assert_eq!(client.call("read", json!({ "book_id": id })).await.problem(404), missing);
        }
        assert_eq!(rob.call("renew", json!({ "id": 1 })).await.problem(404), missing);

        let nobody = library.client("nobody").await;
        let there = nobody.call("read", json!({ "book_id": 1 })).await.problem(401);
        assert_eq!(nobody.call("read", json!({ "book_id": 99 })).await.problem(401), there);
        assert_eq!(nobody.call("hours", json!({})).await.text(), "9 to 5");
    });
}

#[test]
fn only_a_caller_who_could_be_allowed_learns_of_bad_arguments() {
    run_case(async {
        let service = Service::start().await;
        let (victor, alice) = (service.client("victor").await, service.client("alice").await);
        let bad = json!({ "amount": "much", "to": "customer" });
        victor.call("create_refund", bad.clone()).await.problem(403);
        let invalid = alice.call("create_refund", bad).await.problem(400);
        assert_eq!(invalid["issues"][0]["path"], "amount");

        victor.call("release_payout", json!({})).await.problem(404);
        let invalid = alice.call("release_payout", json!({ "id": 1 })).await.problem(400);
        assert_eq!(invalid["issues"][0]["path"], "payout_id");
        assert!(alice.0.call_tool(request("no_such_tool", json!({}))).await.is_err());
    });
}

#[test]
fn arguments_that_the_tool_could_not_take_ask_nobody() {
    run_case(async {
        let library = Library::start();
        let ann = library.client("ann").await;
        // An attempt to ask would be an outage.
        library.desk.store.writes.set(Health::Down("asked"));
        let invalid = ann.call("purge", json!({})).await.problem(400);
        assert!(invalid["detail"].as_str().unwrap().contains("shelf"), "{invalid}");
        ann.call("purge", json!({ "shelf": "A".repeat(1000) })).await.problem(413);
        let deep = (0..40).fold(json!(0), |inner, _| json!([inner]));
        ann.call("purge", json!({ "shelf": "A", "deep": deep })).await.problem(400);
    });
}

#[test]
fn rules_see_the_arguments_of_a_tool_without_a_permit() {
    run_case(async {
        let library = Library::start();
        let ann = library.client("ann").await;
        assert_eq!(ann.call("label", json!({ "shelf": "A" })).await.text(), "labelled A");
        ann.call("label", json!({ "shelf": "rare" })).await.problem(403);
    });
}

#[test]
fn fields_and_quotas_apply() {
    run_case(async {
        let library = Library::start();
        let ann = library.client("ann").await;
        let edit = ann.call("edit", json!({ "book_id": 1, "title": "Atlas", "why": "typo" })).await;
        assert_eq!(edit.text(), "book 1 is Some(\"Atlas\"): typo");
        assert!(
            !ann.call("edit", json!({ "book_id": 1, "binding": "Cloth", "why": "" })).await.ran()
        );

        assert_eq!(ann.call("search", json!({ "input": "maps" })).await.text(), "found maps");
        ann.call("search", json!({ "input": "maps" })).await.problem(429);
    });
}

#[test]
fn an_outage_says_so_and_keeps_its_cause_for_the_log() {
    run_case(async {
        let library = Library::of(Desk::new(Duration::from_millis(50)));
        let (ann, desk) = (library.client("ann").await, &library.desk);
        let (book, shelf) = (json!({ "book_id": 1 }), json!({ "shelf": "A" }));
        let cases = [
            (&desk.sign_in, "sign-in-secret", "read", &book),
            (&desk.loader, "loader-secret", "read", &book),
            (&desk.store.writes, "store-secret", "purge", &shelf),
        ];
        for (switch, cause, tool, arguments) in cases {
            for health in [Health::Down(cause), Health::Hanging] {
                switch.set(health);
                let problem = ann.call(tool, arguments.clone()).await.problem(503);
                assert_eq!(
                    problem["detail"],
                    "Authorization is unavailable for now; try again later."
                );
                assert!(!problem.to_string().contains(cause));
            }
            switch.set(Health::Up);
            assert!(!logs::lines_with(cause).is_empty());
        }
        assert_eq!(library.runs(), 0);

        desk.sign_in.set(Health::Down("list-secret"));
        let error = format!("{:?}", ann.0.list_tools(None).await.unwrap_err());
        assert!(error.contains("unavailable") && !error.contains("list-secret"), "{error}");
    });
}

#[test]
fn a_renamed_field_is_covered_and_names_no_other_tenant() {
    run_case(async {
        let library = Library::start();
        let ann = library.client("ann").await;
        let to = |org| json!({ "book_id": 1, "org": org, "why": "" });
        assert!(ann.call("edit", to("city")).await.ran());
        assert!(!ann.call("edit", to("county")).await.ran());
    });
}
