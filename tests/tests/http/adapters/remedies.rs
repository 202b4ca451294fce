//! Denials that tell the caller what would help, and those that must tell nothing.

use permdock_core::{Actor, Assurance, Membership};
use permdock_tests::wiki::{Plan, Role, Wiki};
use permdock_tests::{Answer, Framework, on_both};
use serde_json::json;

on_both! {
    a_hidden_row_looks_missing,
    a_missing_plan_is_named_only_if_it_would_help,
    a_weak_sign_in_gets_a_step_up_challenge,
    an_undelegated_call_names_its_scope,
}

async fn a_hidden_row_looks_missing(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let pathless =
        |answer: Answer| (answer.text.replace("/secrets/2", "/secrets/1"), answer.headers);
    let missing = pathless(app.get("/secrets/2").by("vera").await.blank(404));
    for call in [
        app.get("/secrets/1").by("vera"),
        app.get("/secrets/1").by("gus").header("x-tenant", "globex"),
        app.post("/secrets/1").by("vera").json("{"),
    ] {
        assert_eq!(pathless(call.await.blank(404)), missing);
    }
    let anonymous = pathless(app.get("/secrets/2").await.blank(401));
    assert_eq!(pathless(app.get("/secrets/1").await.blank(401)), anonymous);
    assert_eq!(wiki.runs(), 0);

    app.get("/secrets/1/copy").by("lea").await.expect(200);
    app.get("/secrets/1/copy").by("lea").await.problem(429, "rate-limited");
}

async fn a_missing_plan_is_named_only_if_it_would_help(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let answer = app.get("/analytics").by("vera").await.problem(403, "not-entitled");
    assert_eq!(answer.json["plans"], json!(["pro"]));
    assert_eq!(answer.json["permission"], "account.analyse");

    wiki.join("ada", Membership::of("acme").roles([Role::Admin]));
    let roleless = app.get("/analytics").by("ada").await.denied("no-grant");
    assert!(roleless.json.get("plans").is_none(), "{}", roleless.text);

    wiki.join("vera", Membership::of("acme").seats([Plan::Pro]));
    app.get("/analytics").by("vera").await.expect(200);
    assert_eq!(wiki.runs(), 1);
}

async fn a_weak_sign_in_gets_a_step_up_challenge(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let close = || app.post("/close").by("ed");
    let answer = close().await.problem(401, "step-up-required");
    assert_eq!(answer.json["acrValues"], json!(["gold", "silver"]));
    assert_eq!((&answer.json["amrValues"], &answer.json["maxAge"]), (&json!(["otp"]), &json!(300)));
    let challenge = answer.header("www-authenticate").unwrap();
    assert!(
        challenge.starts_with(r#"Bearer error="insufficient_user_authentication", "#),
        "{challenge}"
    );
    assert!(challenge.ends_with(r#", acr_values="gold silver", max_age="300""#), "{challenge}");
    app.post("/close").by("vera").await.denied("no-grant");
    assert_eq!(app.post("/close").await.blank(401).header("www-authenticate"), Some("Bearer"));

    let sign_in = |class: &str, method: &str| {
        let assurance = Assurance::new()
            .acr(class)
            .amr([method])
            .signed_in_at(permdock_tests::after(&wiki.clock, 0));
        wiki.sign_in("ed", move |ed| ed.with_assurance(assurance.clone()));
    };
    for (class, method) in [("bronze", "otp"), ("gold", "pwd")] {
        sign_in(class, method);
        close().await.problem(401, "step-up-required");
    }
    sign_in("silver", "otp");
    wiki.clock.advance("5m");
    close().await.expect(200);
    wiki.clock.advance("1s");
    close().await.problem(401, "step-up-required");
    assert_eq!(wiki.runs(), 1);
}

async fn an_undelegated_call_names_its_scope(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let refused = async |reason| {
        let answer = app.call("PATCH", "/pages/1").by("ed").json("{").await.denied(reason);
        let challenge = r#"Bearer error="insufficient_scope", scope="page:edit""#;
        assert_eq!(answer.header("www-authenticate"), Some(challenge));
        answer.json["alternatives"].clone()
    };
    wiki.sign_in("ed", |ed| ed.with_all_scopes().read_only());
    assert_eq!(refused("not-delegated").await, json!(["page.read"]));
    app.get("/pages/1").by("ed").await.expect(200);

    wiki.sign_in("ed", |ed| ed.with_scopes(["page:read"]));
    assert_eq!(refused("not-delegated").await, json!(["page.read"]));
    wiki.sign_in("ed", |ed| ed.with_actor(Actor::agent("bot")));
    assert_eq!(refused("no-delegation").await, json!([]));
    assert_eq!(wiki.runs(), 1);
}
