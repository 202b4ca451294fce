//! Several evaluations in one request.

use permdock_tests::{Framework, Server, on_both};
use serde_json::{Value, json};

use crate::standards::shop::{Shop, ask, no, question, with, yes};

on_both! {
    each_semantic_stops_where_it_says,
    an_item_replaces_a_default_whole,
    an_incomplete_item_fails_alone,
    without_items_it_is_a_single_evaluation,
    a_batch_is_capped,
    brief_batches_keep_only_errors_and_terms,
}

/// Asks whether ann may read each of these orders.
fn orders(ids: &[&str]) -> Value {
    let items = ids.iter().map(|id| json!({ "resource": { "type": "order", "id": id } }));
    let defaults = with(question("ann", "order.read", ""), "resource", Value::Null);
    with(defaults, "evaluations", items.collect())
}

async fn answers(app: &Server, body: Value) -> Vec<Value> {
    let answer = ask(app, "evaluations", body).await.expect(200).json;
    assert_eq!(answer.get("decision"), None);
    answer["evaluations"].as_array().unwrap().clone()
}

async fn decisions(app: &Server, body: Value) -> Vec<bool> {
    answers(app, body).await.iter().map(|answer| answer["decision"].as_bool().unwrap()).collect()
}

async fn each_semantic_stops_where_it_says(framework: Framework) {
    let (shop, app) = Shop::start(framework);
    assert_eq!(decisions(&app, orders(&["1", "3", "2"])).await, [true, false, true]);
    assert_eq!(shop.lookups(), 1);
    for (semantic, ids, expected) in [
        ("execute_all", ["3", "1", "3"], &[false, true, false][..]),
        ("deny_on_first_deny", ["1", "3", "2"], &[true, false]),
        ("deny_on_first_deny", ["1", "2", "1"], &[true, true, true]),
        ("permit_on_first_permit", ["3", "1", "2"], &[false, true]),
        ("permit_on_first_permit", ["3", "4", "3"], &[false, false, false]),
    ] {
        let body = with(orders(&ids), "options.evaluations_semantic", json!(semantic));
        assert_eq!(decisions(&app, body).await, expected, "{semantic}");
    }
    let unknown = with(orders(&["1"]), "options.evaluations_semantic", json!("best_effort"));
    ask(&app, "evaluations", unknown).await.expect(400);
}

async fn an_item_replaces_a_default_whole(framework: Framework) {
    let (_, app) = Shop::start(framework);
    let body = json!({
        "subject": { "type": "user", "id": "ann", "properties": { "level": 5 } },
        "action": { "name": "ticket.read" },
        "resource": { "type": "ticket", "id": "t", "properties": { "level": 5 } },
        "context": { "office": true },
        "evaluations": [
            {},
            { "subject": { "type": "user", "id": "ann" } },
            { "action": { "name": "ticket.close" } },
            { "action": { "name": "ticket.close" }, "context": {} },
            { "resource": { "type": "ticket", "id": "t", "properties": { "level": 6 } } },
            {},
        ],
    });
    assert_eq!(decisions(&app, body).await, [true, false, true, false, false, true]);
}

async fn an_incomplete_item_fails_alone(framework: Framework) {
    let (_, app) = Shop::start(framework);
    let mut body = orders(&["1", "1", "1", "1"]);
    body["evaluations"][1] = json!({});
    body["evaluations"][2]["resource"] = json!({ "type": "order" });
    assert_eq!(decisions(&app, body.clone()).await, [true, false, false, true]);
    let error = answers(&app, body.clone()).await[2]["context"]["error"].clone();
    assert_eq!(error["status"], 400);
    assert!(error["message"].as_str().unwrap().contains("resource.id"), "{error}");

    let stopping = with(body.clone(), "options.evaluations_semantic", json!("deny_on_first_deny"));
    assert_eq!(decisions(&app, stopping).await, [true, false]);
    for mistyped in [json!([]), json!({ "resource": { "type": "order", "id": 1 } })] {
        body["evaluations"][3] = mistyped;
        assert!(ask(&app, "evaluations", &body).await.expect(400).text.contains("evaluations[3]"));
    }
}

async fn without_items_it_is_a_single_evaluation(framework: Framework) {
    let (_, app) = Shop::start(framework);
    let body = question("ann", "order.read", "1");
    assert_eq!(ask(&app, "evaluations", &body).await.json, yes());
    let listing = |items| ask(&app, "evaluations", with(body.clone(), "evaluations", items));
    assert_eq!(listing(json!([])).await.json, yes());
    listing(json!({})).await.expect(400);
    ask(&app, "evaluations", orders(&[])).await.expect(400);
}

async fn a_batch_is_capped(framework: Framework) {
    let (shop, app) = Shop::start(framework);
    let refused = ask(&app, "evaluations", orders(&["1"; 101])).await.expect(400);
    assert!(refused.text.contains("at most 100"), "{}", refused.text);
    assert_eq!(shop.lookups(), 0);
    assert_eq!(decisions(&app, orders(&["1"; 100])).await, [true; 100]);
    let app = shop.serve(framework, |shop| shop.pdp().max_evaluations(2));
    ask(&app, "evaluations", orders(&["1"; 3])).await.expect(400);
}

async fn brief_batches_keep_only_errors_and_terms(framework: Framework) {
    let (shop, app) = Shop::start(framework);
    let mut body = with(orders(&["3", "1", "1"]), "action.name", json!("order.export"));
    body["evaluations"][2] = json!({});
    let full = answers(&app, body.clone()).await;
    let brief = answers(&shop.serve(framework, |shop| shop.pdp().brief_batches()), body).await;
    assert_eq!((&full[0], &brief[0]), (&no("not-found"), &json!({ "decision": false })));
    assert_eq!(full[1..], brief[1..]);
}
