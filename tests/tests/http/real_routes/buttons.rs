//! The route that tells a front end which buttons to show.

use permdock_tests::{Framework, on_both};
use serde_json::json;

use super::desk::Desk;

on_both!(a_page_is_answered_from_one_query);

async fn a_page_is_answered_from_one_query(framework: Framework) {
    let (desk, server) = Desk::start(framework);
    let answer = server.get("/buttons?id=1&id=9&id=77&id=x&id=1").by("ann").await.json;
    let actions = json!({
        "account.read": "allowed", "account.debit": "depends-on-input", "account.credit": "allowed",
        "account.close": "needs-approval", "account.freeze": "allowed",
    });
    let expected = json!({ "rows": [{ "id": "1", "actions": actions }], "withoutRow": { "account.open": "allowed" } });
    assert_eq!((answer, desk.queries()), (expected, 1));

    let viewer = server.get("/buttons?id=1").by("vic").await.json;
    assert_eq!(
        (&viewer["rows"][0]["actions"]["account.debit"], &viewer["withoutRow"]["account.open"]),
        (&json!("denied"), &json!("denied"))
    );
    server.get("/buttons?id=1").await.blank(401);
    let many = String::from_iter((0..201).map(|id| format!("id={id}&")));
    server.get(&format!("/buttons?{many}")).by("ann").await.blank(413);
    assert_eq!(server.get("/approvals/mine").by("ann").await.ids().len(), 0);
}
