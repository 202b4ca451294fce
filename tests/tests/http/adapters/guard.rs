//! Checks from inside a handler.

use std::time::Duration;

use permdock_approvals::Refusal;
use permdock_approvals::relations::Holder;
use permdock_tests::wiki::{Change, Wiki, page};
use permdock_tests::{Framework, on_both};
use serde_json::json;

on_both! {
    assert_refuses_as_protect_does,
    assert_asks_and_resumes_once,
    assert_binds_the_input_the_path_and_the_query,
    assert_has_the_token_of_protect_and_of_a_call_in_process,
    assert_binds_a_body_whether_or_not_it_was_read,
    assert_binds_the_members_that_an_input_leaves_out,
    assert_limits_a_body_only_to_bind_it,
    a_guard_that_cannot_see_the_body_does_not_ask,
    assert_spends_the_same_quota,
    inform_loads_facts_and_spends_nothing,
}

async fn assert_refuses_as_protect_does(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    for (status, id, user) in [
        (403, 1, Some("vera")),
        (404, 3, Some("ed")),
        (404, 9, Some("ed")),
        (401, 1, None),
        (401, 9, None),
    ] {
        let send = async |prefix| {
            let call = app.post(&format!("/{prefix}/{id}/publish"));
            let mut answer =
                user.into_iter().fold(call, |call, user| call.by(user)).await.expect(status);
            answer.json["instance"].take();
            answer.headers.remove("content-length");
            (answer.headers, answer.json)
        };
        assert_eq!(send("guarded").await, send("pages").await);
    }
    assert_eq!(wiki.runs(), 0);
}

async fn assert_asks_and_resumes_once(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let publish = || app.post("/guarded/1/publish").by("ed");
    let head = || app.call("HEAD", "/guarded/1/publish").by("ed");
    head().await.expect(403);
    assert!(app.get("/approvals/mine").by("ed").await.ids().is_empty());

    let ask = publish().await.ask();
    publish().resuming(&ask).await.not_resumed("approval-pending");
    assert_eq!(app.approve(&ask).by("lea").await.json["adapter"], framework.name());
    assert_eq!(publish().await.ask(), ask);
    head().resuming(&ask).await.expect(403);
    assert_eq!(publish().resuming(&ask).await.expect(200).json["request"], ask.id);
    publish().resuming(&ask).await.not_resumed("approval-consumed");
    assert_eq!(wiki.runs(), 1);
}

async fn assert_binds_the_input_the_path_and_the_query(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let fund = |target, budget| app.post(target).by("ed").json(json!({ "budget": budget }));
    let ask = app.approved(fund("/guarded/1/fund", 5), &["lea"]).await;
    for call in
        [fund("/guarded/1/fund", 5000), fund("/guarded/2/fund", 5), fund("/guarded/1/fund?x", 5)]
    {
        call.resuming(&ask).await.not_resumed("approval-mismatch");
    }
    fund("/guarded/1/fund", 5).resuming(&ask).await.expect(200);

    let draft = |id: u64| app.post(&format!("/guarded/1/drafts/{id}/publish")).by("ed");
    let ask = app.approved(draft(1), &["lea"]).await;
    for call in [draft(2), app.post("/guarded/1/publish").by("ed")] {
        call.resuming(&ask).await.not_resumed("approval-mismatch");
    }
    assert_eq!(wiki.runs(), 1);
}

async fn assert_has_the_token_of_protect_and_of_a_call_in_process(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let body = json!({ "title": null, "budget": 5 });
    let ask = async |prefix, rest: &str| {
        let call = app.post(&format!("/{prefix}/1/{rest}")).by("ed");
        if rest == "fund" { call.json(&body) } else { call }.await.ask()
    };
    for rest in ["publish", "fund", "publish?notify=1", "drafts/1/publish", "drafts/2/publish"] {
        assert_eq!(ask("guarded", rest).await, ask("pages", rest).await, "{rest}");
    }

    let (ed, page) = (wiki.user("ed", "acme"), wiki.page(1).unwrap());
    let change = Change { budget: Some(5), ..Change::default() };
    for (rest, direct) in [
        ("publish", wiki.permdock.enforce(&ed, page::Publish, &page).await),
        ("fund", wiki.permdock.enforce(&ed, page::Fund, (&page, &change)).await),
    ] {
        let Err(Refusal::ApprovalRequired(request)) = direct else { panic!("{direct:?}") };
        assert_eq!(request.token.to_string(), ask("guarded", rest).await.token);
    }
}

async fn assert_binds_a_body_whether_or_not_it_was_read(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    for (path, note) in [("/guarded/1/annotate", "pay 5"), ("/guarded/2/publish", "pay 6")] {
        let call = |body: &str| app.post(path).by("ed").body(body);
        let ask = app.approved(call(note), &["lea"]).await;
        for other in ["pay 5000", ""] {
            call(other).resuming(&ask).await.not_resumed("approval-mismatch");
        }
        let answer = call(note).resuming(&ask).await.expect(200);
        assert!(answer.text == note || answer.json["request"] == ask.id, "{}", answer.text);
    }
    assert_eq!(wiki.runs(), 2);
    let ask = async |path| app.post(path).by("ed").body("now").await.ask();
    assert_eq!(ask("/guarded/1/publish").await, ask("/pages/1/publish").await);
}

async fn assert_binds_the_members_that_an_input_leaves_out(framework: Framework) {
    let (_, app) = Wiki::start(framework);
    let fund = |body| app.post("/guarded/1/fund").by("ed").json(body);
    let ask = app.approved(fund(r#"{"budget":5,"to":"a"}"#), &["lea"]).await;
    fund(r#"{"budget":5,"to":"b"}"#).resuming(&ask).await.not_resumed("approval-mismatch");
    fund(r#"{ "to": "a", "budget": 5 }"#).resuming(&ask).await.expect(200);
}

async fn assert_limits_a_body_only_to_bind_it(framework: Framework) {
    let wiki = Wiki::new(|builder| builder.body_limit(4).body_deadline(Duration::from_millis(50)));
    let app = wiki.serve(framework);
    let chunked = ["authorization: Bearer ed", "transfer-encoding: chunked"];
    for path in ["/guarded/1/annotate", "/guarded/1/publish"] {
        app.raw("POST", path, &chunked, "3\r\nabc\r\n2\r\nde\r\n0\r\n\r\n").await.blank(413);
    }
    app.raw("POST", "/guarded/1/publish", &chunked, "3\r\nabc\r\n").await.blank(408);
    app.get("/guarded/1/export").by("ed").body("abcde").await.expect(200);
}

async fn a_guard_that_cannot_see_the_body_does_not_ask(framework: Framework) {
    let (_, app) = Wiki::start(framework);
    app.post("/guarded/1/aliased").by("ed").await.misconfigured("a body that it does not see");
    assert!(app.get("/approvals/mine").by("ed").await.ids().is_empty());
}

async fn assert_spends_the_same_quota(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    assert_eq!(app.get("/guarded/1/export").by("vera").await.json["quota"]["remaining"], 1);
    assert_eq!(app.get("/pages/1/export").by("vera").await.json["quota"]["remaining"], 0);
    let answer = app.get("/guarded/1/export").by("vera").await.problem(429, "rate-limited");
    assert_eq!(answer.header("retry-after"), Some("3600"));
    assert_eq!(wiki.runs(), 2);
}

async fn inform_loads_facts_and_spends_nothing(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    for id in [2, 3] {
        wiki.relations.inner.insert("page", id, "commenter", Holder::id("vera"));
    }
    for _ in 0..2 {
        assert_eq!(
            app.get("/guarded").by("vera").await.json,
            json!({ "pages": [2], "export": true })
        );
        app.get("/pages/1/export").by("vera").await.expect(200);
    }
    assert_eq!(app.get("/guarded").by("vera").await.json["export"], false);
    assert_eq!(app.get("/guarded").await.json, json!({ "pages": [], "export": false }));
}
