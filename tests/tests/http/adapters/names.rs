//! A principal's `name` is shown beside the id, and decides nothing.

use permdock_tests::{Framework, on_both};

use crate::adapters::derived::serve;

on_both! {
    approvers_and_requesters_read_names,
    a_name_is_neither_bound_nor_an_identity,
    a_name_is_cut_and_escaped,
}

async fn approvers_and_requesters_read_names(framework: Framework) {
    let app = serve(framework);
    let ask = app.post("/deploy").by("u7=Ann O'Neil").await.ask();
    let inbox = app.get("/approvals").by("lee=Lee Wu").await.expect(200).text;
    assert!(inbox.contains("u7 (Ann O") && inbox.contains("lee (Lee Wu)"), "{inbox}");
    let request = app.approve(&ask).by("lee=Lee Wu").await.expect(200).json;
    assert_eq!(request["subject"]["principal"]["name"], "Ann O'Neil");
    assert_eq!(request["approvals"][0]["name"], "Lee Wu");
    assert!(request["detail"].as_str().unwrap().starts_with("u7 (Ann O'Neil) asks"));

    let ask = app.post("/deploy").by("u8").await.ask();
    let request = app.reject(&ask).by("lee=Lee Wu").await.expect(200).json;
    assert_eq!(request["subject"]["principal"].get("name"), None);
    assert_eq!(request["resolvedByName"], "Lee Wu");
    let page = app.get("/approvals?view=mine").by("u8").await.text;
    assert!(page.contains("by lee (Lee Wu)"), "{page}");
}

async fn a_name_is_neither_bound_nor_an_identity(framework: Framework) {
    let app = serve(framework);
    let ask = app.post("/deploy").by("u7=Ann").await.ask();
    app.approve(&ask).by("u7=lee").await.ineligible("approver-is-principal");
    app.approve(&ask).by("lee=Ann").await.expect(200);
    app.post("/deploy").by("u7=Annie").resuming(&ask).await.expect(200);
}

async fn a_name_is_cut_and_escaped(framework: Framework) {
    let app = serve(framework);
    let ask = app.post("/deploy").by(&format!("u7=<img>\t{}", "x".repeat(300))).await.ask();
    let request = app.request(&ask).by("lee").await.json;
    let name = request["subject"]["principal"]["name"].as_str().unwrap();
    assert!(name.chars().count() == 200 && name.ends_with('…'), "{name}");
    assert!(!request["detail"].as_str().unwrap().contains('\t'));
    let inbox = app.get("/approvals").by("lee").await.text;
    assert!(
        inbox.contains("img") && !inbox.contains("<img>") && inbox.contains("\\txxx"),
        "{inbox}"
    );
}
