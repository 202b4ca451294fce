//! Declaring tools, their schemas, and other transports.

use std::time::Duration;

use permdock_agents::mcp::{Builder, Protected};
use permdock_tests::run_case;
use rmcp::model::ProtocolVersion;
use rmcp::{ServerHandler, ServiceExt};
use serde_json::json;

use crate::mcp::client::{Client, Host, request};
use crate::mcp::library::{Desk, Library, book};

fn desk() -> Desk {
    Desk::new(Duration::from_secs(50))
}

/// Connects as over stdio.
pub async fn piped(server: impl ServerHandler, host: Host) -> Client {
    let (near, far) = tokio::io::duplex(4096);
    tokio::spawn(async move { server.serve(far).await.unwrap().waiting().await });
    host.over(near).await
}

#[test]
fn a_server_does_not_start_until_each_tool_is_declared_once() {
    let flaw = |builder: Builder<Desk>| builder.build().unwrap_err().to_string();
    let cases = [
        (desk().all_but_read(), "nothing says who may call `read`"),
        (desk().all_but_read().public("raed"), "`raed`: the router has no tool of that name"),
        (desk().all_but_read().public("purge"), "`purge`: it is declared twice"),
        (desk().all_but_read().require("read", book::Read), "the argument `book_id`"),
        (
            Protected::builder(desk(), Desk::tool_router()).require("renew", book::Change),
            "the argument `binding`",
        ),
    ];
    for (builder, expected) in cases {
        let flaw = flaw(builder);
        assert!(flaw.contains(expected), "{flaw}");
    }
}

#[test]
fn a_tool_that_takes_a_permit_never_runs_unchecked() {
    run_case(async {
        let public = desk().all_but_read().public("read").build().unwrap();
        for client in [piped(public, Host::plain()).await, piped(desk(), Host::plain()).await] {
            let error = client.0.call_tool(request("read", json!({ "book_id": 1 }))).await;
            assert!(error.unwrap_err().to_string().contains("`.protect(…)`"));
        }
    });
}

#[test]
fn a_schema_has_the_id_the_input_and_the_tools_own_parameters() {
    run_case(async {
        let library = Library::start();
        let ann = library.client("ann").await;
        let edit = ann.schema("edit").await;
        let mut names: Vec<_> = edit["properties"].as_object().unwrap().keys().collect();
        names.sort();
        assert_eq!(names, ["binding", "book_id", "org", "title", "why"]);
        assert_eq!(edit["required"], json!(["why", "book_id"]));
        assert_eq!(edit["properties"]["book_id"]["type"], "integer");
        assert_eq!(edit["properties"]["binding"]["anyOf"][0]["$ref"], "#/$defs/Binding");
        assert_eq!(edit["$defs"]["Binding"]["enum"], json!(["Cloth", "Paper"]));

        let search = json!({
            "type": "object",
            "properties": { "input": { "type": "string" } },
            "required": ["input"],
        });
        assert_eq!(ann.schema("search").await, search);
        assert_eq!(ann.schema("renew").await, json!(Desk::renew_tool_attr().input_schema));
    });
}

#[test]
fn a_pipe_and_an_older_clients_session_ask_and_resume_alike() {
    run_case(async {
        let library = Library::start();
        let old = || Host { version: ProtocolVersion::V_2025_11_25, ..Host::with_links() };
        let clients = [
            piped(library.desk.protected(), old()).await,
            piped(library.desk.protected(), Host::plain()).await,
            old().connect(&library.server, "ann").await,
        ];
        for (name, client) in ["A", "B", "C"].into_iter().zip(clients) {
            let pending = client.call("burn", json!({ "shelf": name })).await.pending();
            library.approve(pending["approval"]["id"].as_str().unwrap()).await;
            let burnt = client.call("burn", json!({ "shelf": name })).await;
            assert_eq!(burnt.text(), format!("burnt {name}"));
        }
    });
}
