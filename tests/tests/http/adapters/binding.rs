//! What a token binds, and what the handler can still read.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use payouts::{NewRefund, demo, refund};
use permdock_core::Decision;
use permdock_tests::lab::{Lab, doc};
use permdock_tests::{Framework, Payouts, on_both, run_case};
use serde_json::json;

on_both! {
    a_plain_call_has_its_in_process_token,
    an_approval_asked_over_http_resumes_in_process,
    inputs_that_a_lossy_form_would_merge_differ,
    spelling_and_hash_order_do_not_matter,
    the_query_is_bound,
    other_path_parameters_are_bound,
    an_undeclared_body_is_bound,
    framing_is_not_bound,
    the_handler_reads_the_same_bytes,
}

async fn a_plain_call_has_its_in_process_token(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    lab.set_doc("a/b c+%é", "acme", 10);
    for (id, path) in [
        ("1", "/docs/1/publish"),
        ("1", "/v1/docs/1/publish"),
        ("a/b c+%é", "/docs/a%2Fb%20c%2B%25%C3%A9/publish"),
    ] {
        let (alice, doc) = (lab.user("alice"), lab.doc(id).unwrap());
        let Decision::ApprovalRequired(expected) = alice.decide(doc::Publish, &doc) else {
            panic!("publishing needs approval");
        };
        assert_eq!(app.post(path).by("alice").await.ask().token, expected.token().to_string());
    }
}

async fn an_approval_asked_over_http_resumes_in_process(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.approved(app.refund(250).by("alice"), &["bob"]).await;
    let alice = demo::authenticate(Some(b"Bearer alice"));
    let input = NewRefund { amount: 250, to: "customer".to_owned() };
    app.permdock.resume(&alice, refund::Create, &input, ask.token.parse().unwrap()).await.unwrap();
    app.refund(250).by("alice").resuming(&ask).await.not_resumed("approval-consumed");
}

async fn inputs_that_a_lossy_form_would_merge_differ(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let order = |body| app.post("/orders").by("alice").json(body);
    for (asked, resumed) in [
        (r#"{"amount":9007199254740992}"#, r#"{"amount":9007199254740993}"#),
        (r#"{"account":"ours"}"#, r#"{"account":"theirs"}"#),
        (r#"{"unknown":1}"#, r#"{"unknown":2}"#),
    ] {
        let ask = app.approved(order(asked), &["bob"]).await;
        order(resumed).resuming(&ask).await.not_resumed("approval-mismatch");
    }
    assert_eq!(lab.runs(), 0);
}

async fn spelling_and_hash_order_do_not_matter(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let order = |body| app.post("/orders").by("alice").json(body);
    let compact = r#"{"labels":{"a":1,"b":2,"c":3,"d":4},"tags":["p","q","r","s","t"]}"#;
    let respelt =
        r#"{ "tags": ["\u0070", "q", "r", "s", "t"], "labels": {"d":4, "c":3, "b":2, "a":1} }"#;
    let ask = order(compact).await.ask();
    for body in [compact, respelt].repeat(4) {
        assert_eq!(order(body).await.ask(), ask);
    }
}

async fn the_query_is_bound(framework: Framework) {
    let (_, app) = Lab::start(framework);
    for path in ["/run", "/orders", "/docs/1/publish"] {
        let call = |query| app.post(&format!("{path}{query}")).by("alice").json("{}");
        let ask = app.approved(call("?dry=true"), &["bob"]).await;
        for query in ["", "?dry=false", "?dry=true&dry=false"] {
            call(query).resuming(&ask).await.not_resumed("approval-mismatch");
        }
        call("?dry=true").resuming(&ask).await.expect(200);
    }
}

async fn other_path_parameters_are_bound(framework: Framework) {
    let (_, app) = Lab::start(framework);
    for (asked, other) in
        [("/run/staging", "/run/production"), ("/orgs/a/docs/1/publish", "/orgs/b/docs/1/publish")]
    {
        let ask = app.approved(app.post(asked).by("alice"), &["bob"]).await;
        app.post(other).by("alice").resuming(&ask).await.not_resumed("approval-mismatch");
        app.post(asked).by("alice").resuming(&ask).await.expect(200);
    }
}

async fn an_undeclared_body_is_bound(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let run = |kind, body| app.post("/run").by("alice").header("content-type", kind).body(body);
    let ask = app.approved(run("text/plain", "5"), &["bob"]).await;
    for other in [
        run("text/plain", "5000"),
        run("text/plain", ""),
        run("text/csv", "5"),
        run("text/plain", "5").header("content-encoding", "gzip"),
    ] {
        other.resuming(&ask).await.not_resumed("approval-mismatch");
    }
    assert_eq!(run("text/plain", "5").resuming(&ask).await.expect(200).text, "5");
}

async fn framing_is_not_bound(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let ask = app.approved(app.post("/run").by("alice").body("abcd"), &["bob"]).await;
    let resume = format!("permdock-approval: {}", ask.token);
    let headers = ["authorization: Bearer alice", "transfer-encoding: chunked", &resume];
    let answer = app.raw("POST", "/run", &headers, "2\r\nab\r\n2\r\ncd\r\n0\r\n\r\n").await;
    assert_eq!(answer.expect(200).text, "abcd");
}

async fn the_handler_reads_the_same_bytes(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let order = |path, body| app.post(path).by("alice").json(body);
    let sent = "{ \"memo\": \"\\u00e9\",\n  \"amount\": 7 }";
    let ask = app.approved(order("/orders/bytes", sent), &["bob"]).await;
    assert_eq!(order("/orders/bytes", sent).resuming(&ask).await.expect(200).text, sent);

    let sent = r#"{"amount":8,"unknown":[true]}"#;
    let ask = app.approved(order("/orders", sent), &["bob"]).await;
    let echoed = order("/orders", sent).resuming(&ask).await.expect(200).json;
    assert_eq!(echoed, json!({ "amount": 8, "unknown": [true] }));
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// Each follows its framework's `Json`, and only actix-web's decompresses.
#[test]
fn a_gzipped_input_is_read_as_the_framework_would() {
    run_case(async {
        let lab = Lab::new(|builder| builder.body_limit(1024));
        let [axum, actix] =
            [Framework::Axum, Framework::Actix].map(|it| it.serve(lab.axum(), lab.actix()));
        let zipped = |app: &permdock_tests::Server, body: Vec<u8>| {
            let call = app.post("/orders").by("alice").header("content-type", "application/json");
            call.header("content-encoding", "gzip").body(body)
        };
        let order = r#"{"amount":7}"#;
        let ask = actix.approved(actix.post("/orders").by("alice").json(order), &["bob"]).await;

        let swelling = gzip(&json!({ "memo": "x".repeat(100_000) }).to_string());
        assert!(swelling.len() < 1024);
        zipped(&actix, swelling).resuming(&ask).await.blank(413);
        for broken in [order.into(), gzip("{"), gzip(r#"{"amount":7,"amount":7}"#)] {
            zipped(&actix, broken).resuming(&ask).await.problem(400, "validation");
        }
        zipped(&axum, gzip(order)).resuming(&ask).await.problem(400, "validation");
        assert_eq!(zipped(&actix, gzip(order)).resuming(&ask).await.expect(200).text, order);
    });
}
