//! Checks inside a handler.

use permdock_approvals::{catalog, document_routes};
use permdock_tests::{Framework, on_both};
use serde_json::{Value, json};

use super::desk::{All, Desk, on_actix, on_axum};

on_both!(
    a_success_without_a_granted_check_is_withheld,
    a_second_approval_is_an_error_that_names_the_way,
    several_checks_can_be_asserted_as_one,
);

async fn a_success_without_a_granted_check_is_withheld(framework: Framework) {
    let (_, server) = Desk::start(framework);
    assert_eq!(server.post("/guarded/read").by("vic").await.text, "secret");
    server.post("/guarded/read").await.blank(401);
    assert_eq!(server.post("/guarded/search").by("vic").await.text, "[1, 2]");
    assert_eq!(server.post("/guarded/search").await.expect(200).text, "[]");
    server.post("/guarded/fail").await.expect(422);
    for (call, fix) in [
        (
            server.post("/guarded/forget"),
            "succeeded without being granted `account.read` or `account.debit`",
        ),
        (server.post("/guarded/swallow"), "on every path that succeeds"),
        (
            server.post("/guarded/undeclared").by("ann"),
            "asserts `account.credit`, which it does not declare",
        ),
        (server.get("/forgetful"), "took a `Guard` and succeeded without using it"),
    ] {
        let answer = call.await;
        assert!(!answer.text.contains("secret"));
        answer.misconfigured(fix);
    }
}

async fn a_second_approval_is_an_error_that_names_the_way(framework: Framework) {
    let (desk, server) = Desk::start(framework);
    for path in ["/guarded/twice", "/accounts/1/then"] {
        let call = || server.post(path).by("ann").json(json!({ "to": 3, "amount": 500 }));
        let ask = server.approved(call(), &["fay"]).await;
        call().resuming(&ask).await.misconfigured("guard.assert_all(&checks)");
        call().resuming(&ask).await.not_resumed("approval-cancelled");
    }
    assert_eq!(desk.runs(), 0);
    desk.permdock.flush().await;
}

async fn several_checks_can_be_asserted_as_one(framework: Framework) {
    let (_, server) = Desk::start(framework);
    let call = || server.post("/guarded/together").by("ann");
    let ask = server.approved(call(), &["fay"]).await;
    assert_eq!(call().resuming(&ask).await.text, "secret");
    call().resuming(&ask).await.not_resumed("approval-consumed");
}

#[test]
fn the_manifest_the_catalog_and_openapi_name_every_permission() {
    let (axum, actix) = (on_axum::routes(), on_actix::routes());
    assert_eq!(axum.manifest(), actix.manifest());
    let catalog: Value =
        serde_json::from_str(&catalog::with_routes::<All>(axum.manifest()).to_json()).unwrap();
    let access = |path: &str| {
        catalog["routes"].as_array().unwrap().iter().find(|it| it["path"] == path).unwrap()["access"].clone()
    };
    assert_eq!(
        access("/guarded/{script}"),
        json!({ "checked": { "inside": ["account.debit", "account.read"] } })
    );
    assert_eq!(
        access("/accounts/{id}/then"),
        json!({ "checked": { "before": ["account.debit"], "inside": ["account.close"] } })
    );
    assert_eq!(access("/old/{id}/{status}/{account_id}"), json!({ "observed": "account.debit" }));

    let mut document = Default::default();
    document_routes::<All>(&mut document, axum.manifest()).unwrap();
    let paths = &json!(document)["paths"];
    let (guarded, transfer) =
        (&paths["/guarded/{script}"]["post"], &paths["/accounts/{id}/transfers"]["post"]);
    assert_eq!(guarded["x-permdock-permissions"], json!(["account.read", "account.debit"]));
    assert_eq!(
        (&guarded["security"], &guarded["x-permdock-public"]),
        (&json!([{ "bearer": [] }]), &Value::Null)
    );
    assert_eq!(transfer["security"], json!([{ "bearer": ["account:debit", "account:credit"] }]));
    assert_eq!(
        paths["/old/{id}/{status}/{account_id}"]["post"]["x-permdock-observed"],
        "account.debit"
    );
}
