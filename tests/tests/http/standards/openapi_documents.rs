//! What the document says of each kind of permission, and what it leaves alone.

use permdock_approvals::{Route, document_routes};
use permdock_core::Policy;
use permdock_tests::lab::{self, on_actix, on_axum};
use permdock_tests::wiki;
use serde_json::{Value, json};
use utoipa::OpenApi as _;
use utoipa::openapi::security::{
    ApiKey, ApiKeyValue, ClientCredentials, Flow, OAuth2, Scopes, SecurityRequirement,
    SecurityScheme,
};
use utoipa::openapi::{Info, OpenApi, Paths};

use crate::standards::shop::{self, Shop, access, order};

pub fn blank() -> OpenApi {
    OpenApi::new(Info::new("Test", "1"), Paths::new())
}

/// Also checks that a second call changes nothing.
pub fn documented<V: Policy>(mut document: OpenApi, manifest: &[Route]) -> Value {
    document_routes::<V>(&mut document, manifest).unwrap();
    let once = json!(document);
    document_routes::<V>(&mut document, manifest).unwrap();
    assert_eq!(json!(document), once);
    once
}

pub fn lab_document() -> Value {
    documented::<lab::All>(blank(), on_axum::routes().manifest())
}

pub fn wiki_document() -> Value {
    documented::<wiki::All>(blank(), &wiki::manifest())
}

pub fn keys(object: &Value) -> Vec<&str> {
    let mut keys = Vec::from_iter(object.as_object().unwrap().keys().map(String::as_str));
    keys.sort_unstable();
    keys
}

/// The names of a response's problem schemas, without their prefix.
pub fn problems(response: &Value) -> Vec<&str> {
    let schema = &response["content"]["application/problem+json"]["schema"];
    let schemas = schema["oneOf"].as_array().map_or(std::slice::from_ref(schema), Vec::as_slice);
    schemas.iter().filter_map(|one| Some(one["$ref"].as_str()?.split_once("PermDock")?.1)).collect()
}

pub fn parameters(operation: &Value) -> Vec<&str> {
    let all = operation["parameters"].as_array().into_iter().flatten();
    all.map(|parameter| parameter["name"].as_str().unwrap()).collect()
}

#[test]
fn both_routers_give_one_document() {
    assert_eq!(documented::<lab::All>(blank(), on_actix::routes().manifest()), lab_document());
}

#[test]
fn an_operation_lists_only_what_its_permission_can_answer() {
    let (lab, wiki) = (lab_document(), wiki_document());
    for (document, method, path, statuses, resumes) in [
        (&lab, "get", "/jobs", "401 403 503", false),
        (&lab, "get", "/docs/{id}", "401 403 404 503", false),
        (&lab, "post", "/drafts", "400 401 403 408 413 503", false),
        (&lab, "post", "/run", "401 403 408 413 429 503", true),
        (&wiki, "get", "/pages/{id}/export", "401 403 404 429 503", false),
        (&wiki, "get", "/secrets/{id}", "401 404 503", false),
        (&wiki, "get", "/ping", "403 429 503", false),
    ] {
        let operation = &document["paths"][path][method];
        assert_eq!(
            keys(&operation["responses"]).join(" "),
            format!("{statuses} default"),
            "{path}"
        );
        assert_eq!(parameters(operation).contains(&"PermDock-Approval"), resumes, "{path}");
        assert_eq!(operation["requestBody"].is_object(), statuses.contains("400"), "{path}");
    }
    for (method, path, status, expected) in [
        ("get", "/pages/{id}", "403", &["Denied"][..]),
        ("post", "/pages/{id}/publish", "403", &["Denied", "ApprovalRequired"]),
        ("get", "/analytics", "403", &["Denied", "NotEntitled"]),
        ("post", "/close", "401", &["Problem", "StepUpRequired"]),
        ("get", "/ping", "503", &["Problem", "LimitUnavailable"]),
    ] {
        assert_eq!(problems(&wiki["paths"][path][method]["responses"][status]), expected);
    }
}

#[test]
fn an_operation_says_who_may_call_it() {
    let (lab, wiki) = (lab_document(), wiki_document());
    assert_eq!(lab["components"]["securitySchemes"]["bearer"]["scheme"], "bearer");
    for (operation, permissions, security) in [
        (
            &lab["paths"]["/jobs"]["delete"],
            json!(["job.purge"]),
            json!([{ "bearer": ["job:purge"] }]),
        ),
        (
            &lab["paths"]["/docs/{id}/preview"]["get"],
            json!(["doc.preview"]),
            json!([{ "bearer": ["doc:preview"] }, {}]),
        ),
        // Anyone may ask, but a request needs someone to belong to.
        (
            &lab["paths"]["/suggestions"]["post"],
            json!(["job.suggest"]),
            json!([{ "bearer": ["job:suggest"] }]),
        ),
        (&lab["paths"]["/approvals"]["get"], Value::Null, json!([{ "bearer": [] }])),
        (
            &lab["paths"]["/approvals/{request_id}/reject"]["post"],
            Value::Null,
            json!([{ "bearer": ["approvals:answer"] }]),
        ),
        (&wiki["paths"]["/guarded"]["get"], Value::Null, json!([])),
    ] {
        assert_eq!(operation["x-permdock-permissions"], permissions);
        assert_eq!(operation["x-permdock-public"] == true, security == json!([]));
        assert_eq!(operation["security"], security);
    }
    assert_eq!(parameters(&lab["paths"]["/approvals/mine"]["get"]), ["limit", "cursor", "order"]);
}

#[utoipa::path(
    get,
    path = "/orders/{order_id}",
    summary = "One order",
    params(("order_id" = u64, Path, description = "Its number")),
    responses((status = 200, description = "Here"), (status = 404, description = "Mine", body = String)),
    security(("oauth" = ["profile"], "key" = []))
)]
#[permdock_axum::protect(order::Read)]
async fn read() {}

#[permdock_axum::protect(order::Ship)]
async fn ship() {}

#[permdock_axum::protect(access::Peek)]
async fn peek() {}

#[derive(utoipa::OpenApi)]
#[openapi(paths(read))]
struct Written;

/// An app with schemes and an operation of its own, and a decision point.
pub fn shop_document(default: Option<&str>) -> Value {
    use permdock_axum::routing::get;

    let mut document = Written::openapi();
    document.info = Info::new("Shop", "1");
    let flow = ClientCredentials::new("https://id.example/token", Scopes::one("profile", "Name"));
    let components = document.components.get_or_insert_default();
    let oauth = OAuth2::new([Flow::ClientCredentials(flow)]);
    components.add_security_scheme("oauth", SecurityScheme::OAuth2(oauth));
    let key = ApiKey::Header(ApiKeyValue::new("X-Key"));
    components.add_security_scheme("key", SecurityScheme::ApiKey(key));
    document.security = default.map(|name| vec![SecurityRequirement::new(name, [""; 0])]);
    let routes = permdock_axum::Router::<Shop>::new()
        .route("/orders/{id}", get(read).post(ship))
        .route("/peek", get(peek))
        .merge(permdock_axum::authzen_routes(Shop::new(|builder| builder).pdp()).unwrap());
    documented::<shop::All>(document, routes.manifest())
}

#[test]
fn what_the_app_wrote_is_kept() {
    let document = shop_document(None);
    assert_eq!(document["paths"].get("/orders/{id}"), None);
    let item = &document["paths"]["/orders/{order_id}"];
    let (read, missing) = (&item["get"], &item["get"]["responses"]["404"]);
    assert_eq!(read["summary"], "One order");
    assert_eq!(parameters(read), ["order_id"]);
    assert_eq!(read["parameters"][0]["description"], "Its number");
    assert_eq!(keys(&read["responses"]), ["200", "401", "403", "404", "503"]);
    assert_eq!(missing["description"], "Mine");
    assert_eq!(keys(&missing["content"]), ["application/problem+json", "text/plain"]);
    assert_eq!(read["security"], json!([{ "oauth": ["profile", "order:read"], "key": [] }]));
    assert_eq!(parameters(&item["post"]), ["PermDock-Approval", "order_id"]);
}

#[test]
fn the_apps_schemes_are_used() {
    let ship =
        |document: &Value| document["paths"]["/orders/{order_id}"]["post"]["security"].clone();
    let document = shop_document(None);
    assert_eq!(ship(&document), json!([{ "key": [] }, { "oauth": ["order:ship"] }]));
    assert_eq!(ship(&shop_document(Some("oauth"))), json!([{ "oauth": ["order:ship"] }]));
    let schemes = &document["components"]["securitySchemes"];
    assert_eq!(keys(schemes), ["key", "oauth"]);
    let scopes = &schemes["oauth"]["flows"]["clientCredentials"]["scopes"];
    assert_eq!(
        (&scopes["profile"], &scopes["order:read"]),
        (&json!("Name"), &json!("See an order."))
    );
    let evaluation = &document["paths"]["/access/v1/evaluation"]["post"];
    assert_eq!(evaluation["x-permdock-permissions"], json!(["access.evaluate"]));
}

#[test]
fn another_policys_manifest_is_refused() {
    let mut document = blank();
    let error = document_routes::<shop::All>(&mut document, on_axum::routes().manifest());
    assert!(error.unwrap_err().to_string().contains("`GET /docs/{id}` needs `doc.read`"));
    assert!(document == blank());
}
