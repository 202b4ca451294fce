//! The documents against what the product really sends.

use std::collections::BTreeSet;
use std::process::Command;

use permdock_tests::lab::Lab;
use permdock_tests::wiki::Wiki;
use permdock_tests::{Answer, Framework, Health, Payouts, on_both, run_case};
use serde::Serialize;
use serde_json::{Value, json};

use crate::standards::openapi_documents::{lab_document, shop_document, wiki_document};
use crate::standards::openapi_paths::{actix_document, axum_document};
use crate::standards::shop::{Shop, ask, question, with};

on_both!(every_answer_is_documented);

/// A document, and real bodies, each with the schema that it gives them.
#[derive(Serialize)]
struct Case {
    document: Value,
    bodies: Vec<(Value, Value)>,
}

impl Case {
    fn of(document: Value) -> Self {
        Self { document, bodies: Vec::new() }
    }

    /// Asserts that the operation documents this status, media type and PermDock's headers.
    #[track_caller]
    fn add(&mut self, operation: &str, status: u16, answer: Answer) {
        let (answer, (method, path)) = (answer.expect(status), operation.split_once(' ').unwrap());
        let response = &self.document["paths"][path][method]["responses"][status.to_string()];
        let schema = &response["content"][answer.header("content-type").unwrap()]["schema"];
        assert!(schema.is_object(), "{operation} does not document {status}: {}", answer.text);
        for name in ["Retry-After", "RateLimit", "RateLimit-Policy", "WWW-Authenticate"] {
            let is_sent = answer.header(&name.to_lowercase()).is_some();
            assert!(!is_sent || response["headers"][name].is_object(), "{operation}: {name}");
        }
        self.bodies.push((schema.clone(), answer.json));
    }
}

async fn payouts(framework: Framework) -> Case {
    let app = Payouts::start(framework).await;
    let mut case = Case::of(app.get("/openapi.json").await.expect(200).json);
    let payout = app.payout().await;
    let (read, release) = ("get /payouts/{id}", "post /payouts/{id}/release");
    case.add(read, 200, app.get(&payout).by("victor").await);
    case.add(read, 401, app.get(&payout).await);
    case.add(read, 404, app.get(&payout).by("gina").await);
    case.add("post /refunds", 400, app.post("/refunds").by("alice").json("{").await);
    case.add(release, 403, app.release(&payout).by("victor").await);
    case.add(release, 403, app.release(&payout).by("alice").await);
    let ask = app.release(&payout).by("alice").await.ask();
    case.add(release, 403, app.release(&payout).by("alice").resuming(&ask).await);

    let on = |verb| format!("post /approvals/{{request_id}}/{verb}");
    let post = |verb| app.post(&format!("/approvals/{}/{verb}", ask.id));
    case.add("get /approvals/pending", 200, app.get("/approvals/pending").by("bob").await);
    case.add("get /approvals/mine", 400, app.get("/approvals/mine?limit=0").by("bob").await);
    case.add("get /approvals/history", 404, app.get("/approvals/history").by("bob").await);
    case.add(&on("approve"), 403, post("approve").by("alice").await);
    case.add(&on("approve"), 403, post("approve").by("bob").header("origin", "null").await);
    case.add(&on("approve"), 200, post("approve").by("bob").json(r#"{"note":"ok"}"#).await);
    case.add(&on("approve"), 409, post("approve").by("bob").await);
    case.add(&on("cancel"), 403, post("cancel").by("carol").await);
    let several = app.post("/approvals/approve").by("bob").json(json!({ "ids": [ask.id] }));
    case.add("post /approvals/approve", 200, several.await);
    case.add(&on("reject"), 200, post("reject").by("carol").await);
    case.add(&on("repeat"), 201, post("repeat").by("alice").await);
    case
}

async fn lab(framework: Framework) -> Case {
    let (lab, app) = Lab::start_with(framework, |builder| builder.body_limit(16).max_pending(1));
    let mut case = Case::of(lab_document());
    case.add("post /run", 413, app.post("/run").by("alice").body(" ".repeat(17)).await);
    case.add("post /run", 403, app.post("/run").by("alice").await);
    case.add("post /run/{queue}", 429, app.post("/run/b").by("alice").await);
    case.add("get /docs/{id}", 403, app.get("/docs/1").by("reader-agent").await);
    case.add("get /docs/{id}/preview", 401, app.get("/docs/1/preview").await);
    lab.authentication.set(Health::Down("gone"));
    case.add("get /jobs", 503, app.get("/jobs").by("alice").await);
    case
}

async fn wiki(framework: Framework) -> Case {
    let (wiki, app) = Wiki::start(framework);
    let mut case = Case::of(wiki_document());
    case.add("get /analytics", 403, app.get("/analytics").by("vera").await);
    case.add("post /close", 401, app.post("/close").by("ed").await);
    case.add("get /secrets/{id}", 404, app.get("/secrets/1").by("vera").await);
    app.get("/ping").await.expect(200);
    case.add("get /ping", 429, app.get("/ping").await);
    wiki.store.reads.set(Health::Down("gone"));
    case.add("get /ping", 503, app.get("/ping").await);
    case
}

async fn authzen(framework: Framework) -> Case {
    let (_, app) = Shop::start(framework);
    let mut case = Case::of(shop_document(None));
    let single = question("ann", "order.ship", "2");
    for endpoint in ["evaluation", "evaluations", "search/action"] {
        let operation = format!("post /access/v1/{endpoint}");
        for body in [single.clone(), with(single.clone(), "evaluations", json!([{}]))] {
            case.add(&operation, 200, ask(&app, endpoint, body).await);
        }
        case.add(&operation, 400, ask(&app, endpoint, "{}").await);
    }
    case
}

async fn cases(on: Framework) -> [Case; 4] {
    [payouts(on).await, lab(on).await, wiki(on).await, authzen(on).await]
}

async fn every_answer_is_documented(framework: Framework) {
    let cases = cases(framework).await;
    let bodies = cases.iter().flat_map(|case| &case.bodies);
    let sent = BTreeSet::from_iter(bodies.filter_map(|(_, body)| body["type"].as_str()));
    let schemas = cases[0].document["components"]["schemas"].as_object().unwrap().values();
    let described = schemas.filter_map(|schema| schema["properties"]["type"]["enum"][0].as_str());
    assert_eq!(sent, BTreeSet::from_iter(described), "each type of problem has a real sample");
}

#[test]
fn the_examples_serve_the_same_operations() {
    run_case(async {
        let axum = Payouts::start(Framework::Axum).await.get("/openapi.json").await.json;
        let actix = Payouts::start(Framework::Actix).await.get("/openapi.json").await.json;
        assert_eq!((&axum["paths"], &axum["components"]), (&actix["paths"], &actix["components"]));
        let release = &axum["paths"]["/payouts/{id}/release"]["post"];
        assert_eq!(release["x-permdock-permissions"], json!(["payout.release"]));
    });
}

#[test]
#[ignore = "needs PERMDOCK_VALIDATOR_PYTHON, a Python that has openapi-spec-validator"]
fn a_public_validator_accepts_documents_and_bodies() {
    let python = std::env::var_os("PERMDOCK_VALIDATOR_PYTHON").expect("PERMDOCK_VALIDATOR_PYTHON");
    let mut all = vec![Case::of(axum_document()), Case::of(actix_document())];
    run_case(async {
        all.extend(cases(Framework::Axum).await);
        all.extend(cases(Framework::Actix).await);
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!(all).to_string()).unwrap();
    let script = include_str!("validate.py");
    let output = Command::new(python).args(["-c", script]).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{:.4000}", String::from_utf8_lossy(&output.stderr));
}
