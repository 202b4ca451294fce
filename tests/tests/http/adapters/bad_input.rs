//! Bad input gets its problem, and spends nothing.

use std::time::Duration;

use permdock_tests::lab::Lab;
use permdock_tests::{Framework, on_both};
use serde_json::json;

on_both! {
    a_malformed_input_is_invalid,
    an_issue_names_its_place_and_stays_short,
    an_oversized_body_is_refused,
    a_body_that_never_ends_is_given_up_on,
    the_default_limit_is_two_mebibytes,
    a_body_that_nothing_needs_is_not_limited,
    a_malformed_token_is_a_mismatch,
    a_path_that_is_not_utf8_is_not_found,
    a_malformed_request_id_is_not_found,
    a_bad_limit_or_cursor_is_invalid,
    a_bad_note_casts_no_verdict,
}

const ORDER: &str = r#"{"amount":7}"#;

async fn a_malformed_input_is_invalid(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let order = || app.post("/orders").by("alice");
    let ask = app.approved(order().json(ORDER), &["bob"]).await;
    let deep = format!(r#"{{"unknown":{}{}}}"#, "[".repeat(20_000), "]".repeat(20_000));
    for call in [
        order().json(""),
        order().json("{"),
        order().json("null"),
        order().json(r#"{"amount":7} trailing"#),
        order().json(r#"{"amount":-1}"#),
        order().json(r#"{"amount":1e999}"#),
        order().json(r#"{"amount":7,"amount":7}"#),
        order().json(r#"{"labels":{"a":1,"\u0061":2}}"#),
        order().json(r#"{"unknown":[{"a":1,"a":2}]}"#),
        order().json(r#"{"unknown":"\ud800"}"#),
        order().json(deep),
        order().header("content-type", "application/json").body(*b"{\"memo\":\"\xff\"}"),
        order().header("content-type", "text/plain").body(ORDER),
        order().body(ORDER),
    ] {
        let body = call.resuming(&ask).await.problem(400, "validation").json;
        let issue = &body["issues"][0];
        assert!(issue["path"].is_string() && issue["message"].is_string(), "{body}");
    }
    assert_eq!(lab.runs(), 0);
    let call = order().header("content-type", "application/json; charset=utf-8").body(ORDER);
    call.resuming(&ask).await.expect(200);
}

async fn an_issue_names_its_place_and_stays_short(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let draft = |body| app.post("/drafts").by("alice").json(body);
    let answer = draft(json!({ "labels": { "a": "one" } })).await.problem(400, "validation");
    assert_eq!(answer.json["issues"][0]["path"], "labels.a");
    let long = "é".repeat(10_000);
    let answer = draft(json!({ "labels": { &long: long } })).await.problem(400, "validation");
    assert!(answer.text.len() < 2_500, "{}", answer.text.len());
}

async fn an_oversized_body_is_refused(framework: Framework) {
    let (lab, app) = Lab::start_with(framework, |builder| builder.body_limit(64));
    let (fits, over) = (format!("{ORDER:64}"), format!("{ORDER:65}"));
    for path in ["/orders", "/run"] {
        let call = |body| app.post(path).by("alice").json(body);
        let ask = app.approved(call(&fits), &["bob"]).await;
        call(&over).resuming(&ask).await.blank(413);

        let resume = format!("permdock-approval: {}", ask.token);
        let headers = [
            "authorization: Bearer alice",
            "content-type: application/json",
            "transfer-encoding: chunked",
            &resume,
        ];
        // The stream never ends, so the refusal cannot have waited for all of it.
        let chunks = format!("40\r\n{fits}\r\n1\r\n \r\n");
        app.raw("POST", path, &headers, &chunks).await.blank(413);
        call(&fits).resuming(&ask).await.expect(200);
    }
    assert_eq!(lab.runs(), 2);
}

async fn a_body_that_never_ends_is_given_up_on(framework: Framework) {
    let (lab, app) =
        Lab::start_with(framework, |builder| builder.body_deadline(Duration::from_millis(50)));
    let headers =
        ["authorization: Bearer alice", "content-type: application/json", "content-length: 9"];
    for path in ["/drafts", "/run", "/approvals/approve"] {
        app.raw("POST", path, &headers, "{").await.blank(408);
    }
    let form = [
        "authorization: Bearer bob",
        "content-type: application/x-www-form-urlencoded",
        "sec-fetch-site: same-origin",
        "content-length: 9",
    ];
    app.raw("POST", "/approvals/approve", &form, "note=").await.expect(408);
    assert_eq!(lab.runs(), 0);
}

async fn the_default_limit_is_two_mebibytes(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let largest = ORDER.to_owned() + &" ".repeat(2 * 1024 * 1024 - ORDER.len());
    assert_eq!(app.post("/drafts").by("alice").json(largest).await.expect(200).text, "7");
    let headers = ["authorization: Bearer alice", "content-length: 2097153"];
    app.raw("POST", "/drafts", &headers, "").await.blank(413);
}

async fn a_body_that_nothing_needs_is_not_limited(framework: Framework) {
    let (_, app) = Lab::start_with(framework, |builder| builder.body_limit(64));
    let body = json!({ "rows": "x".repeat(1_000) });
    assert_eq!(app.post("/import").by("alice").json(&body).await.expect(200).json, body);
}

async fn a_malformed_token_is_a_mismatch(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let run = || app.post("/run").by("alice");
    let ask = app.approved(run(), &["bob"]).await;
    let token = &ask.token;
    let texts = [
        String::new(),
        ask.id.clone(),
        token[..token.len() - 1].to_owned(),
        format!("{token}A"),
        format!("{token}, {token}"),
        "A".repeat(8_000),
    ];
    for value in texts.map(String::into_bytes).into_iter().chain([b"pd1.\xff\xfe".to_vec()]) {
        run().header("permdock-approval", value).await.not_resumed("approval-mismatch");
    }
    run().resuming(&ask).resuming(&ask).await.not_resumed("approval-mismatch");
    assert_eq!(lab.runs(), 0);
    run().resuming(&ask).await.expect(200);
}

async fn a_path_that_is_not_utf8_is_not_found(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    // Lossy decoding would turn any broken byte into this id.
    lab.set_doc("\u{fffd}", "acme", 10);
    app.get("/docs/%EF%BF%BD").by("alice").await.expect(200);
    app.get("/docs/%FF").by("alice").await.blank(404);
    app.post("/run/%FF").by("alice").await.blank(404);
}

async fn a_malformed_request_id_is_not_found(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let ask = app.post("/run").by("alice").await.ask();
    for id in ["x", "%FF", "%00", "00000000-0000-4000-8000-000000000000", &ask.token] {
        app.get(&format!("/approvals/{id}")).by("bob").await.blank(404);
        app.post(&format!("/approvals/{id}/approve")).by("bob").await.blank(404);
    }
    assert_eq!(app.request(&ask).by("bob").await.json["status"], "pending");
}

async fn a_bad_limit_or_cursor_is_invalid(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let foreign = app.post("/run").by("gina").await.ask().id;
    let limits = ["0", "201", "-1", "1.5", "", "99999999999"].map(|value| ("limit", value));
    let cursors = ["x", "", "%FF", "00000000-0000-4000-8000-000000000000", &foreign];
    for (name, value) in limits.into_iter().chain(cursors.map(|value| ("cursor", value))) {
        for list in ["pending", "mine"] {
            let answer = app.get(&format!("/approvals/{list}?{name}={value}")).by("bob").await;
            assert_eq!(answer.problem(400, "validation").json["issues"][0]["path"], name);
        }
    }
}

async fn a_bad_note_casts_no_verdict(framework: Framework) {
    let (_, app) = Lab::start_with(framework, |builder| builder.body_limit(8_000));
    let ask = app.post("/run").by("alice").await.ask();
    let note = |characters| json!({ "note": "é".repeat(characters) }).to_string();
    for body in [&note(2_001), "{", r#"{"note":1}"#, r#"{"note":"a","note":"b"}"#] {
        app.approve(&ask).by("bob").json(body).await.problem(400, "validation");
        app.reject(&ask).by("bob").json(body).await.problem(400, "validation");
    }
    app.approve(&ask).by("bob").json(note(4_000)).await.blank(413);
    assert_eq!(app.request(&ask).by("bob").await.json["status"], "pending");
    app.approve(&ask).by("bob").json(note(2_000)).await.expect(200);
}
