//! Runs the service as a process, and calls it as its README does.

#![allow(clippy::unwrap_used)]

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use jsonwebtoken::jwk::{Jwk, JwkSet};
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use permdock_tests::database::{PostgresDatabase, SqliteFile};
use permdock_tests::{Ask, Call, Server};
use serde_json::{Value, json};

struct Service {
    process: Child,
    server: Server,
    tokens: HashMap<String, String>,
}

impl Service {
    fn start(settings: &[(&str, &str)]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_invoicing"));
        command.env_clear().env("PORT", "0").envs(settings.iter().copied());
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut tokens = HashMap::new();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
        let origin = lines.find_map(|line| {
            if let Some((name, token)) = line.split_once("='Authorization: Bearer ") {
                tokens.insert(name.to_lowercase(), token.trim_end_matches('\'').to_owned());
            }
            line.strip_prefix("Listening on ").map(str::to_owned)
        });
        Self { process, server: Server::at(&origin.unwrap()), tokens }
    }

    fn call(&self, person: &str, method: &str, path: &str) -> Call {
        self.server.call(method, &format!("/orgs/{path}")).by(&self.tokens[person])
    }

    async fn ask(&self, call: Call) -> Ask {
        let error = call.await.expect(403).json["error"].take();
        assert_eq!(error["code"], "approval-required");
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let (id, token) =
            (text(&error["details"]["approval"]["id"]), text(&error["details"]["token"]));
        let link = format!("{}/orgs/acme/approvals?request={id}", self.server.origin());
        assert_eq!(error["details"]["approval"]["at"], link);
        Ask { id, token }
    }

    async fn sign(&self, person: &str, ask: &Ask) -> Value {
        self.call(person, "POST", &format!("acme/approvals/{}/approve", ask.id))
            .await
            .expect(200)
            .json
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

async fn tour(database: &str) {
    let service = Service::start(&[("DATABASE_URL", database)]);
    reads(&service).await;
    pays_and_attaches(&service).await;
    transfers(&service).await;
    voids(&service).await;
    lets_a_custom_role_approve(&service).await;

    service.call("carol", "GET", "acme/reports/owed").await.expect(200);
    service.call("erin", "GET", "acme/reports/owed").await.expect(403);
    let metrics = service.server.get("/metrics").await.text;
    for line in [
        r#"permdock_observations_total{permission="report.owed",old_code="disagrees"} 1"#,
        r#"permdock_observations_total{permission="report.owed",old_code="agrees"} 1"#,
        r#"permdock_approvals_total{permission="invoice.void",event="approval.resumed"} 1"#,
        r#"permdock_decisions_total{permission="invoice.read",outcome="granted"} 4"#,
    ] {
        assert!(metrics.contains(line), "{line} is not in {metrics}");
    }
    let paths = service.server.get("/openapi.json").await.json["paths"].take();
    let pay = &paths["/orgs/{org}/projects/{project}/invoices/{number}/pay"]["post"];
    assert_eq!(
        (&pay["summary"], &pay["security"]),
        (&json!("Pays an invoice, exactly once."), &json!([{ "bearer": ["write:invoices"] }]))
    );
}

async fn reads(service: &Service) {
    let read = |person, org| service.call(person, "GET", &format!("{org}/projects/web/invoices/1"));
    assert_eq!(read("alice", "acme").await.json["supplier"], "Paper & Co");
    assert_eq!(read("alice", "globex").await.json["supplier"], "Couriers");
    assert_eq!(read("carol", "globex").await.expect(404).json["error"]["code"], "not-found");
    read("dana", "acme").await.expect(200);
    let largest = service.call("erin", "GET", "acme/invoices/largest?supplier=Fonts+Inc").await;
    assert_eq!(largest.json["amount"], 300);
    let page = service
        .server
        .raw("GET", "/orgs/acme/projects/web/invoices/1", &["accept: text/html"], "")
        .await;
    assert!(page.expect(303).headers["location"].starts_with("/login?next=%2Forgs"));

    let list = service.call("alice", "GET", "acme/projects/web/invoices").await.json;
    assert_eq!(
        (&list[0]["actions"]["invoice.pay"], &list[2]["actions"]["invoice.pay"]),
        (&json!("needs-approval"), &json!("allowed"))
    );
    let buttons =
        service.call("alice", "GET", "globex/invoices/actions?id=web/1&id=web/9").await.json;
    assert_eq!(buttons["rows"].as_array().unwrap().len(), 1);
    assert_eq!(buttons["rows"][0]["actions"]["invoice.pay"], "denied");
    assert_eq!(
        service.call("bob", "GET", "acme/actions").await.json["withoutRow"]["report.owed"],
        "allowed"
    );
}

async fn pays_and_attaches(service: &Service) {
    let pay =
        |project| service.call("alice", "POST", &format!("acme/projects/{project}/invoices/2/pay"));
    let ask = service.ask(pay("web")).await;
    service.sign("bob", &ask).await;
    pay("app").resuming(&ask).await.expect(403);
    assert_eq!(pay("web").resuming(&ask).await.json["status"], "paid");

    let attach = || {
        let call = service.call("alice", "POST", "acme/projects/web/invoices/2/attachments");
        call.multipart("x", &[(r#"name="file"; filename="receipt.txt""#, "paid in full")])
    };
    let ask = service.ask(attach()).await;
    assert_eq!(service.sign("bob", &ask).await["summary"]["input.file"]["name"], "receipt.txt");
    attach().resuming(&ask).await.expect(201);
}

async fn transfers(service: &Service) {
    let transfer = |to: &str, amount: u32| {
        let call = service.call("alice", "POST", "acme/accounts/operating/transfers");
        call.json(json!({ "to": to, "amount": amount }))
    };
    transfer("old", 5).await.expect(403);
    let (large, too_large) = (
        service.ask(transfer("payroll", 900)).await,
        service.ask(transfer("payroll", 90_000)).await,
    );
    service.sign("bob", &large).await;
    service.sign("bob", &too_large).await;
    assert_eq!(
        transfer("payroll", 900).resuming(&large).await.json,
        json!({ "operating": 19_100, "payroll": 900 })
    );
    transfer("payroll", 900).resuming(&large).await.expect(403);
    // The rollback keeps the approval, so the second try gets as far as the first.
    for _ in 0..2 {
        transfer("payroll", 90_000).resuming(&too_large).await.expect(409);
    }
}

async fn voids(service: &Service) {
    let keys = [("web", 1), ("web", 3), ("app", 2)]
        .map(|(project, number)| json!({ "project": project, "number": number }));
    let void =
        || service.call("alice", "POST", "acme/invoices/void").json(json!({ "invoices": keys }));
    let ask = service.ask(void()).await;
    assert_eq!(service.sign("carol", &ask).await["status"], "pending");
    assert_eq!(service.sign("erin", &ask).await["status"], "approved");
    assert_eq!(void().resuming(&ask).await.expect(200).json.as_array().unwrap().len(), 3);
}

async fn lets_a_custom_role_approve(service: &Service) {
    let roles = service.call("carol", "GET", "acme/roles").await.json;
    assert_eq!(roles["roles"], json!([{ "name": "controller", "retired": ["invoice.export"] }]));
    assert_eq!(roles["assignable"][1]["description"], "Enter an invoice.");
    let rule = service.call("carol", "PUT", "acme/payment-rule");
    rule.json(json!({ "over": 50, "role": "controller" })).await.expect(204);
    let created = service
        .call("alice", "POST", "acme/projects/app/invoices")
        .form("supplier=Tea+%26+Cake&amount=60")
        .await;
    assert_eq!(created.expect(201).json["supplier"], "Tea & Cake");
    let pay = || service.call("alice", "POST", "acme/projects/app/invoices/3/pay");
    let ask = service.ask(pay()).await;
    service.call("bob", "POST", &format!("acme/approvals/{}/approve", ask.id)).await.expect(403);
    service.sign("dana", &ask).await;
    pay().resuming(&ask).await.expect(200);
}

#[tokio::test]
async fn the_tour_works_on_sqlite() {
    tour(&SqliteFile::create().await.url).await;
}

#[tokio::test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn the_tour_works_on_postgres() {
    tour(&PostgresDatabase::create().await.url).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn only_the_providers_own_current_tokens_count() {
    let [key, stranger] = [(); 2].map(|()| {
        let pair =
            EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new());
        EncodingKey::from_ec_der(pair.unwrap().as_ref())
    });
    let mut public = Jwk::from_encoding_key(&key, Algorithm::ES256).unwrap();
    public.common.key_id = Some("one".into());
    let keys = axum::Json(JwkSet { keys: vec![public] });
    let provider = Server::axum(axum::Router::new().fallback(async || keys));
    let database = SqliteFile::create().await;
    drop(Service::start(&[("DATABASE_URL", &database.url)]));
    let service = Service::start(&[
        ("DATABASE_URL", &database.url),
        ("JWKS_URL", &provider.origin()),
        ("ISSUER", "us"),
    ]);

    let read = |key, (claim, value): (&str, Value)| {
        let mut claims = json!({
            "iss": "us", "aud": "invoicing", "sub": "alice", "scope": "read:invoices",
            "exp": get_current_timestamp() + 600,
        });
        claims[claim] = value;
        let header = Header { kid: Some("one".into()), ..Header::new(Algorithm::ES256) };
        let token = jsonwebtoken::encode(&header, &claims, key).unwrap();
        service.server.get("/orgs/acme/projects/web/invoices/1").by(&token)
    };
    read(&key, ("sub", json!("alice"))).await.expect(200);
    read(&stranger, ("sub", json!("alice"))).await.expect(401);
    for flaw in [("iss", json!("them")), ("aud", json!("other")), ("exp", json!(1))] {
        read(&key, flaw).await.expect(401);
    }
    let unscoped = read(&key, ("scope", json!("openid"))).await.expect(403);
    assert!(unscoped.headers["www-authenticate"].ends_with(r#"scope="read:invoices""#));
}
