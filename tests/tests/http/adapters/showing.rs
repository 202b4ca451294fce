//! What approvers are shown of a call: all of each shown value, and the names of the rest.

use permdock_approvals::store::{Put, Record, Store, Write, Written};
use permdock_tests::lab::Lab;
use permdock_tests::{Answer, Ask, Framework, Payouts, Server, on_both};
use serde_json::{Value, json};

on_both! {
    a_long_value_is_kept_and_shown_whole,
    a_list_previews_a_large_request_and_offers_no_approval,
    a_call_too_large_to_show_is_refused,
    a_value_that_an_earlier_release_cut_is_marked,
    the_address_is_shown,
    other_members_are_named_without_their_values,
    a_shown_field_covers_only_what_its_type_reads,
    the_names_of_other_members_are_bounded,
    a_gates_summary_stands_for_its_input,
    a_verdict_with_an_unknown_member_signs_nothing,
}

pub async fn card(app: &Server, ask: &Ask, viewer: &str) -> Answer {
    app.get(&format!("/approvals?request={}", ask.id)).by(viewer).await.expect(200)
}

async fn order(app: &Server, body: Value) -> Ask {
    app.post("/orders").by("alice").json(body).await.ask()
}

async fn stored(lab: &Lab, ask: &Ask) -> Record {
    lab.store.get(&ask.id).await.unwrap().unwrap()
}

fn offers_approval(page: &Answer, ask: &Ask) -> bool {
    page.text.contains(&format!("{}/approve\"", ask.id))
}

async fn a_long_value_is_kept_and_shown_whole(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let memo = format!("git commit -m {} ; git push --force", "x".repeat(300));
    let ask = order(&app, json!({ "memo": memo })).await;
    assert_eq!(app.request(&ask).by("bob").await.json["summary"]["memo"], memo);
    assert_eq!(
        app.get("/approvals/pending").by("bob").await.json["items"][0]["summary"]["memo"],
        memo
    );
    for page in [card(&app, &ask, "bob").await, app.get("/approvals").by("bob").await] {
        assert!(page.text.contains(&memo) && offers_approval(&page, &ask), "{}", page.text);
    }
}

async fn a_list_previews_a_large_request_and_offers_no_approval(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let memo = "x".repeat(1 << 20) + "the end";
    let large = order(&app, json!({ "memo": memo })).await;
    let small = order(&app, json!({ "memo": "short" })).await;

    for (path, user) in [("/approvals/pending", "bob"), ("/approvals/mine", "alice")] {
        let list = app.get(path).by(user).await;
        assert!(list.text.len() < 8_000);
        assert_eq!(list.ids(), [&large.id, &small.id]);
        let items = &list.json["items"];
        assert_eq!([&items[0]["preview"], &items[1]["preview"]], [&json!(true), &Value::Null]);
        assert!(items[0]["summary"]["memo"].as_str().unwrap().starts_with("[only the start]"));
    }
    let list = app.get("/approvals").by("bob").await;
    assert!(list.text.len() < 30_000 && list.text.contains("Open the request"));
    assert!(!offers_approval(&list, &large) && offers_approval(&list, &small));
    let page = card(&app, &large, "bob").await;
    assert!(page.text.contains(&memo) && offers_approval(&page, &large));

    let batch = app.post("/approvals/approve").by("bob").json(json!({ "ids": [large.id] })).await;
    assert!(batch.text.len() < 8_000);
    let request = app.request(&large).by("bob").await.json;
    assert!(request["status"] == "approved" && request["summary"]["memo"] == memo);
}

async fn a_call_too_large_to_show_is_refused(framework: Framework) {
    let app = Payouts::start(framework).await;
    let payout = app.payout().await;
    let widen = sqlx::query("UPDATE payouts SET payee = $1").bind("x".repeat(4 << 20));
    widen.execute(&mut app.database().await).await.unwrap();
    let refused = app.release(&payout).by("alice").await.blank(413);
    assert!(refused.text.contains("4194304 bytes"), "{}", refused.text);
    assert!(app.get("/approvals/mine").by("alice").await.ids().is_empty());

    let roomy = app.another(framework, |it| it.body_limit(5 << 20)).await;
    roomy.release(&payout).by("alice").await.ask();
}

/// Asks, and rewrites the record as the first release would have stored it.
async fn cut_order(lab: &Lab, app: &Server, memo: &str) -> Ask {
    let ask = order(app, json!({ "memo": memo })).await;
    let record = stored(lab, &ask).await;
    let mut document: Value = serde_json::from_str(&record.document).unwrap();
    document["request"]["summary"]["memo"] = json!(format!("{memo:.199}…"));
    document["request"].as_object_mut().unwrap().remove("address");
    let bookkeeping = document["bookkeeping"].as_object_mut().unwrap();
    bookkeeping.remove("likeness");
    bookkeeping.insert("revision".to_owned(), json!(1));
    let record = Record { revision: 1, document: document.to_string(), ..record };
    let write = Write { put: Some(Put { record: &record, cap: None }), ..Write::default() };
    assert_eq!(lab.store.write(write).await.unwrap(), Written::Done(None));
    ask
}

async fn a_value_that_an_earlier_release_cut_is_marked(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let [first, second] = ["a", "b"].map(|letter| letter.repeat(300));
    let ask = cut_order(&lab, &app, &first).await;
    assert_eq!(app.request(&ask).by("bob").await.json["cut"], json!(["memo"]));
    let page = card(&app, &ask, "bob").await;
    assert!(page.text.contains("was cut") && page.text.contains("/reject\""));
    assert!(!offers_approval(&page, &ask));
    app.approve(&ask).by("bob").await.expect(200);
    app.post("/orders").by("alice").json(json!({ "memo": first })).resuming(&ask).await.expect(200);

    // Sending the call again fills in the rest.
    let ask = cut_order(&lab, &app, &second).await;
    assert_eq!(order(&app, json!({ "memo": second })).await, ask);
    let page = card(&app, &ask, "bob").await;
    assert!(page.text.contains(&second) && offers_approval(&page, &ask));

    let lookalike = order(&app, json!({ "memo": "c".repeat(199) + "…" })).await;
    assert!(offers_approval(&card(&app, &lookalike, "bob").await, &lookalike));
}

async fn the_address_is_shown(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let ask = app.post("/run/nightly?currency=BTC").by("alice").await.ask();
    let request = app.request(&ask).by("bob").await.json;
    assert_eq!(request["address"], "/run/nightly?currency=BTC");
    assert_eq!((&request["unshown"], &request["token"]), (&Value::Null, &json!(ask.token)));
    assert!(card(&app, &ask, "bob").await.text.contains("/run/nightly?currency=BTC"));
}

async fn other_members_are_named_without_their_values(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let body = json!({
        "memo": "rent", "Memo": "private-1", "amount": 987654321, "account": "private-2",
        "labels": { "private@example.com": 1 },
        "route": { "via": "private-3", "hops": [{ "bank": "private-4" }] },
    });
    let ask = order(&app, body).await;
    let names = ["Memo", "account", "amount", "labels.*", "route.hops[].bank", "route.via"];
    assert_eq!(app.request(&ask).by("bob").await.json["unshown"], json!(names));
    let page = card(&app, &ask, "bob").await.text;
    assert!(page.contains("Not shown") && names.iter().all(|name| page.contains(name)));
    let document = stored(&lab, &ask).await.document;
    assert!(!document.contains("private") && !document.contains("987654321"), "{document}");

    let ask = app.post("/run").by("alice").body("private-5").await.ask();
    assert_eq!(app.request(&ask).by("bob").await.json["unshown"], json!(["body"]));
    assert!(!stored(&lab, &ask).await.document.contains("private"));
}

async fn a_shown_field_covers_only_what_its_type_reads(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let stops = json!([{ "city": "Oslo" }, { "city": "Rome", "express": true }]);
    let body = json!({ "netWeight": 5, "net_weight": 900, "stops": stops });
    let ask = app.post("/shipments").by("alice").json(body).await.ask();
    let request = app.request(&ask).by("bob").await.json;
    assert_eq!(request["unshown"], json!(["net_weight", "stops[].express"]));
}

async fn the_names_of_other_members_are_bounded(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let many = Value::from_iter((0..5_000).map(|n| (format!("m{n}"), json!(n))));
    let ask = order(&app, json!({ "extra": many, "urgent": true })).await;
    assert_eq!(app.request(&ask).by("bob").await.json["unshown"], json!(["extra", "urgent"]));
    let request = app.request(&order(&app, many).await).by("bob").await.json;
    let names = request["unshown"].as_array().unwrap();
    assert_eq!((names.len(), &names[50]), (51, &json!("and 4950 more")));
}

async fn a_gates_summary_stands_for_its_input(framework: Framework) {
    let app = Payouts::start(framework).await;
    let call = json!({ "tool": "bash", "input": { "command": "git push" }, "ask": true });
    let ask = app.post("/gate").by("alice").json(call).await.ask();
    assert_eq!(app.request(&ask).by("bob").await.json["unshown"], Value::Null);
}

async fn a_verdict_with_an_unknown_member_signs_nothing(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let ask = app.post("/run").by("alice").await.ask();
    let comment = json!({ "comment": "x" });
    let batch = json!({ "ids": [ask.id], "comment": "x" });
    for call in [
        app.approve(&ask).json(&comment),
        app.reject(&ask).json(&comment),
        app.post("/approvals/approve").json(batch),
    ] {
        assert!(call.by("bob").await.problem(400, "validation").text.contains("comment"));
    }
    for (call, body) in [
        (app.approve(&ask), "comment=x&note=mine".to_owned()),
        (app.approve(&ask), "note=mine&note=".to_owned()),
        (app.reject(&ask), format!("note=mine&id={}", ask.id)),
        (app.post("/approvals/approve"), format!("id={}&note=mine&comment=x", ask.id)),
    ] {
        let call = call.header("content-type", "application/x-www-form-urlencoded");
        let page = call.header("origin", app.origin()).body(body).by("bob").await.expect(400);
        assert!(page.text.contains("mine</textarea>"));
    }
    assert_eq!(app.request(&ask).by("bob").await.json["status"], "pending");
}
