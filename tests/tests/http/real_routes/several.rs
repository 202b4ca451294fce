//! Calls that check several rows.

use permdock_tests::{Call, Framework, Health, Server, on_both};
use serde_json::json;

use super::desk::Desk;

on_both!(
    a_transfer_has_one_request_that_shows_both_rows,
    either_row_can_refuse_a_transfer,
    a_change_of_either_row_makes_the_approval_stale,
    each_rows_keeper_signs_once_for_all_their_rows,
    a_bad_batch_asks_and_spends_nothing,
    a_quota_counts_rows_and_spends_all_or_nothing,
);

fn transfer(server: &Server, from: u32, to: u32, amount: u32) -> Call {
    server
        .post(&format!("/accounts/{from}/transfers"))
        .by("ann")
        .json(json!({ "to": to, "amount": amount }))
}

fn bulk(server: &Server, path: &str, ids: &[u32]) -> Call {
    server.post(path).by("ann").json(json!({ "ids": ids }))
}

async fn a_transfer_has_one_request_that_shows_both_rows(framework: Framework) {
    let (desk, server) = Desk::start(framework);
    assert_eq!(transfer(&server, 1, 4, 100).await.text, "100 from 1 to 4");
    assert_eq!(server.post("/moves/1/2").by("ann").await.text, "moved");

    let ask = server.approved(transfer(&server, 1, 4, 101), &["fay"]).await;
    let request = server.request(&ask).by("fay").await.json;
    let summary = json!({
        "account 1: (permission)": "account.debit", "account 1: opened_by": "ann",
        "account 4: (permission)": "account.credit", "account 4: opened_by": "max",
        "input.amount": 101,
    });
    assert_eq!((&request["summary"], &request["unshown"]), (&summary, &json!(["to"])));
    let credit = json!({ "permission": "account.credit", "resource": { "type": "account", "id": "4" }, "needsApproval": false });
    assert_eq!(request["checks"][1], credit);
    for (from, to, amount) in [(1, 2, 101), (4, 1, 101), (1, 4, 102)] {
        transfer(&server, from, to, amount).resuming(&ask).await.not_resumed("approval-mismatch");
    }
    assert_eq!(transfer(&server, 1, 4, 101).resuming(&ask).await.text, "101 from 1 to 4");
    transfer(&server, 1, 4, 101).resuming(&ask).await.not_resumed("approval-consumed");
    assert_eq!(desk.runs(), 3);
}

async fn either_row_can_refuse_a_transfer(framework: Framework) {
    let (desk, server) = Desk::start(framework);
    let denied = transfer(&server, 1, 5, 500).await.denied("condition").json;
    assert_eq!(
        (&denied["permission"], &denied["resource"]["id"]),
        (&json!("account.credit"), &json!("5"))
    );
    transfer(&server, 1, 1, 5).await.problem(400, "validation");
    // Another tenant's row and a missing one look alike, whatever else is wrong with the call.
    for other in [9, 77] {
        transfer(&server, 1, other, 5).await.blank(404);
        transfer(&server, other, 5, 5).await.blank(404);
        transfer(&server, other, other, 5).await.blank(404);
        server
            .post(&format!("/accounts/{other}/transfers"))
            .by("ann")
            .json("{}")
            .await
            .problem(400, "validation");
    }
    let before = desk.queries();
    server.post("/accounts/1/transfers").by("vic").json("{").await.denied("no-grant");
    server.post("/accounts/1/transfers").json("{").await.blank(401);
    assert_eq!(desk.queries(), before);
    desk.loader.set(Health::Down("no database"));
    transfer(&server, 1, 2, 5).await.blank(503);
    assert_eq!((desk.runs(), server.get("/approvals/mine").by("ann").await.ids().len()), (0, 0));
}

async fn a_change_of_either_row_makes_the_approval_stale(framework: Framework) {
    let (desk, server) = Desk::start(framework);
    for position in [0, 1] {
        let ask = server.approved(transfer(&server, 1, 2, 500), &["fay"]).await;
        desk.accounts.lock().unwrap()[position].revision += 1;
        transfer(&server, 1, 2, 500).resuming(&ask).await.denied("stale-approval");
    }
    assert_eq!(desk.runs(), 0);
}

async fn each_rows_keeper_signs_once_for_all_their_rows(framework: Framework) {
    let (desk, server) = Desk::start(framework);
    let close = || bulk(&server, "/close", &[3, 1, 4, 2]);
    let ask = close().await.ask();
    assert_eq!((desk.queries(), close().await.ask()), (1, ask.clone()));
    let request = server.request(&ask).by("ann").await.json;
    assert_eq!(request["summary"]["account 4: balance"], 0);
    let terms = "1 approval from the keeper of each row, then 1 approval from finance.";
    assert!(request["detail"].as_str().unwrap().ends_with(terms), "{request}");

    // He keeps account 1, and opened account 4, which needs no approval itself.
    server.approve(&ask).by("max").await.ineligible("approver-not-eligible");
    assert_eq!(server.approve(&ask).by("kim").await.json["status"], "pending");
    server.approve(&ask).by("fay").await.ineligible("approver-not-eligible");
    let page = server.get("/approvals").by("lee").await.text;
    for shown in ["Close account 1 and 3 more", "Account 4: balance", "the keeper of account 3"] {
        assert!(page.contains(shown), "{shown} is not in {page}");
    }
    assert_eq!(page.matches("<b>1 of 1</b>").count(), 2);
    assert_eq!(server.approve(&ask).by("lee").await.json["status"], "pending");
    assert_eq!(server.approve(&ask).by("fay").await.json["status"], "approved");
    assert_eq!(close().resuming(&ask).await.text, "[1, 2, 3, 4]");
}

async fn a_bad_batch_asks_and_spends_nothing(framework: Framework) {
    let (desk, server) = Desk::start(framework);
    for path in ["/close", "/freeze"] {
        bulk(&server, path, &[1, 2, 3, 4, 6]).await.blank(413);
        bulk(&server, path, &[]).await.problem(400, "validation");
        bulk(&server, path, &[1, 2, 1]).await.problem(400, "validation");
    }
    assert_eq!(desk.queries(), 0);
    for other in [9, 77] {
        bulk(&server, "/freeze", &[1, other]).await.blank(404);
    }
    assert_eq!(server.get("/approvals/mine").by("ann").await.ids().len(), 0);
    assert_eq!(bulk(&server, "/freeze", &[1]).await.text, "4 left");
}

async fn a_quota_counts_rows_and_spends_all_or_nothing(framework: Framework) {
    let (_, server) = Desk::start(framework);
    assert_eq!(bulk(&server, "/freeze", &[1, 2, 3]).await.text, "2 left");
    bulk(&server, "/freeze", &[1, 2, 3]).await.problem(429, "rate-limited");
    assert_eq!(server.post("/freeze").by("ann").form("ids=4&ids=6").await.text, "0 left");
}
