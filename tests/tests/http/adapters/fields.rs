//! Field-level grants, against the members of the body as it was sent.

use permdock_tests::lab::Lab;
use permdock_tests::{Framework, on_both};

on_both! {
    a_member_that_serialising_hides_is_checked,
    members_that_set_nothing_else_are_let_through,
    a_flattened_input_takes_only_what_can_be_seen,
}

async fn a_member_that_serialising_hides_is_checked(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    for (body, field) in [
        (r#"{"name":"a","secret":"s"}"#, "secret"),
        (r#"{"s\u0065cret":"s"}"#, "secret"),
        (r#"{"key":"s"}"#, "key"),
        (r#"{"secret":null}"#, "secret"),
        (r#"{"watchers":[]}"#, "watchers"),
        (r#"["a",null,[],"s"]"#, ""),
    ] {
        let answer = app.post("/settings").by("alice").json(body).await.denied("no-grant");
        assert_eq!(answer.json["denials"][0]["detail"]["field"], field, "{body}");
    }
    assert_eq!(lab.runs(), 0);
    for body in [r#"{"secret":"s"}"#, r#"{"key":"s"}"#] {
        assert_eq!(app.post("/settings").by("bob").json(body).await.expect(200).text, "s");
    }
}

async fn members_that_set_nothing_else_are_let_through(framework: Framework) {
    let (_, app) = Lab::start(framework);
    for body in ["{}", r#"{"label":"a"}"#, r#"{"name":"a","owner":null,"unknown":1}"#] {
        app.post("/settings").by("alice").json(body).await.expect(200);
    }
}

async fn a_flattened_input_takes_only_what_can_be_seen(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let copy = |body| app.post("/templates").by("alice").json(body);
    for body in [r#"{"secret":"s"}"#, r#"{"key":null}"#, r#"{"unknown":1}"#, r#"{"owner":"o"}"#] {
        copy(body).await.denied("no-grant");
    }
    copy(r#"{"title":"t","owner":null}"#).await.expect(200);
    assert_eq!(lab.runs(), 1);
}
