//! Callers, malformed requests, request ids and metadata.

use permdock_approvals::Pdp;
use permdock_tests::{Framework, on_both};
use serde_json::{Value, json};

use crate::standards::shop::{Shop, ShopPdp, access, ask, evaluate, order, question, with, yes};

const ENDPOINTS: [&str; 3] = ["evaluation", "evaluations", "search/action"];

on_both! {
    callers_must_sign_in_and_hold_the_permission,
    a_malformed_request_is_a_400_with_a_message,
    unknown_members_are_ignored,
    a_body_is_capped,
    the_request_id_is_echoed,
    metadata_comes_from_the_configured_url,
}

async fn callers_must_sign_in_and_hold_the_permission(framework: Framework) {
    let (shop, app) = Shop::start(framework);
    let open = shop.serve(framework, |shop| {
        shop.complete(Pdp::new("https://pdp.example", access::Peek, shop.clone()))
    });
    for endpoint in ENDPOINTS {
        let path = format!("/access/v1/{endpoint}");
        for body in [question("ann", "order.read", "1").to_string(), "{".to_owned()] {
            let anonymous = app.post(&path).json(&body).await.expect(401);
            assert_eq!(anonymous.header("www-authenticate"), Some("Bearer"));
            open.post(&path).json(&body).await.expect(401);
            let ordinary = app.post(&path).by("ann").json(&body).await.expect(403);
            assert!(ordinary.json.as_str().unwrap().contains("access.evaluate"));
        }
    }
    assert_eq!(shop.lookups(), 0);
}

async fn a_malformed_request_is_a_400_with_a_message(framework: Framework) {
    let (_, app) = Shop::start(framework);
    let good = question("ann", "order.read", "1");
    let changed = |path, value| with(good.clone(), path, value).to_string();
    let bodies = [
        String::new(),
        "{".to_owned(),
        "[]".to_owned(),
        "null".to_owned(),
        "{}".to_owned(),
        format!("{good} x"),
        good.to_string().replacen('{', r#"{"subject":{"type":"user","id":"max"},"#, 1),
        format!(r#"{{"context":{}"#, "[".repeat(10_000)),
        changed("subject", json!(["user", "ann"])),
        changed("subject", json!({ "id": "ann" })),
        changed("subject.id", json!(7)),
        changed("subject.properties", json!([])),
        changed("resource", Value::Null),
        changed("resource", json!({ "type": "order" })),
        changed("action.name", json!(true)),
        changed("context", json!("office")),
    ];
    for endpoint in ENDPOINTS {
        for body in &bodies {
            let answer = ask(&app, endpoint, body).await;
            assert_eq!(answer.status, 400, "{endpoint}: {body:.200}");
            assert!(answer.json.is_string(), "{}", answer.text);
            assert_eq!(answer.header("content-type"), Some("application/json"));
        }
        let call = || app.post(&format!("/access/v1/{endpoint}")).by("pep").body(good.to_string());
        call().await.expect(400);
        call().header("content-type", "text/plain").await.expect(400);
        call().header("content-type", "application/json; charset=utf-8").await.expect(200);
    }
    ask(&app, "evaluation", changed("action", Value::Null)).await.expect(400);
    ask(&app, "evaluation", changed("action", json!({}))).await.expect(400);
}

async fn unknown_members_are_ignored(framework: Framework) {
    let (_, app) = Shop::start(framework);
    let extras =
        ["future", "subject.x", "action.x", "resource.x", "action.properties.x", "options"];
    let body = extras
        .iter()
        .fold(question("ann", "order.read", "1"), |body, path| with(body, path, json!(1)));
    assert_eq!(evaluate(&app, body).await, yes());
}

async fn a_body_is_capped(framework: Framework) {
    let app = Shop::new(|builder| builder.body_limit(64)).serve(framework, Shop::pdp);
    let answer = ask(&app, "evaluation", question("ann", "order.read", "1")).await.expect(413);
    assert!(answer.json.as_str().unwrap().contains("64 bytes"));
}

async fn the_request_id_is_echoed(framework: Framework) {
    let (_, app) = Shop::start(framework);
    let good = question("ann", "order.read", "1");
    assert_eq!(ask(&app, "evaluation", &good).await.header("x-request-id"), None);
    for (status, call) in [
        (200, ask(&app, "evaluation", &good)),
        (400, ask(&app, "evaluations", "{")),
        (401, app.post("/access/v1/search/action")),
        (200, app.get("/.well-known/authzen-configuration")),
    ] {
        let answer = call.header("X-Request-ID", "any \"text\"; 7").await.expect(status);
        assert_eq!(answer.header("x-request-id"), Some("any \"text\"; 7"));
    }
}

async fn metadata_comes_from_the_configured_url(framework: Framework) {
    let app = Shop::new(|builder| builder).serve(framework, |shop| {
        shop.complete(Pdp::new("https://pdp.example:8443/eu/", access::Evaluate, shop.clone()))
    });
    let call = app.get("/.well-known/authzen-configuration/eu").header("host", "other.example");
    let expected = json!({
        "policy_decision_point": "https://pdp.example:8443/eu",
        "access_evaluation_endpoint": "https://pdp.example:8443/eu/access/v1/evaluation",
        "access_evaluations_endpoint": "https://pdp.example:8443/eu/access/v1/evaluations",
        "search_action_endpoint": "https://pdp.example:8443/eu/access/v1/search/action",
    });
    assert_eq!(call.await.expect(200).json, expected);
    let call = app.post("/eu/access/v1/evaluation").by("pep");
    assert_eq!(call.json(question("ann", "order.read", "1")).await.json, yes());
}

#[test]
fn wiring_mistakes_fail_at_start_up() {
    let shop = Shop::new(|builder| builder);
    let at = |url| Pdp::new(url, access::Evaluate, shop.clone());
    let mount = |pdp: ShopPdp| permdock_axum::authzen_routes::<Shop>(pdp).map(|_| ());
    for (pdp, fault) in [
        (at("https://pdp.example"), "no type of subject"),
        (shop.pdp().rename(order::Ship, "order.read"), "named `order.read`"),
        (shop.complete(at("pdp.example")), "not valid"),
        (shop.complete(at("http://pdp.example")), "https://"),
        (shop.complete(at("https://pdp.example/?a=1")), "query"),
        (shop.complete(at("https://pdp.example/#a")), "fragment"),
        (shop.complete(at("https://me:pw@pdp.example")), "credentials"),
        (shop.complete(at("https://pdp.example/{id}")), "in its path"),
    ] {
        let message = mount(pdp).unwrap_err().to_string();
        assert!(message.contains(fault), "{message}");
    }
    mount(shop.complete(at("http://localhost:3000"))).unwrap();
}
