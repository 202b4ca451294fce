//! Each framework's path patterns, and routes that are not one method on one path.

use permdock_tests::lab::{All, on_actix, on_axum};
use serde_json::{Value, json};
use utoipa::openapi::path::Operation;
use utoipa::openapi::{HttpMethod, OpenApi, RefOr, Response};

use crate::standards::openapi_documents::{blank, documented, keys, parameters};

/// A document in which the app has described `GET` on these paths.
fn describing(paths: &[&str]) -> OpenApi {
    let (mut document, mut operation) = (blank(), Operation::new());
    operation.responses.responses.insert("200".into(), RefOr::T(Response::new("Here")));
    for path in paths {
        document.paths.add_path_operation(path, vec![HttpMethod::Get], operation.clone());
    }
    document
}

pub fn axum_document() -> Value {
    use permdock_axum::routing::{any, get};

    let routes = on_axum::Router::new()
        .route("/files/{*rest}", get(on_axum::list))
        .route("/braces/{{x}}/{id}", get(on_axum::read))
        .route("/every", any(on_axum::hello))
        .route("/some", any(on_axum::purge))
        .nest("/pending", permdock_axum::approval_routes());
    documented::<All>(describing(&["/files/{*rest}", "/some"]), routes.manifest())
}

pub fn actix_document() -> Value {
    use permdock_actix::routing::{any, get};

    let admin = on_actix::Router::new().route("/open", get(on_actix::hello));
    let routes = on_actix::Router::new()
        .route(r"/docs/{id:\d{1,3}}", get(on_actix::read))
        .route("/files/{tail}*", get(on_actix::list))
        .route("/jobs", any(on_actix::purge).get(on_actix::list))
        .nest("/admin", admin.fallback(on_actix::purge))
        .fallback(on_actix::hello);
    let described = ["/admin/open", "/admin/other", "/administer"];
    documented::<All>(describing(&described), routes.manifest())
}

#[test]
fn axum_patterns_become_templates() {
    let paths = &axum_document()["paths"];
    assert_eq!(paths.get("/files/{*rest}"), None);
    assert_eq!(parameters(&paths["/files/{rest}"]["get"]), ["rest"]);
    assert_eq!(paths["/files/{rest}"]["get"]["responses"]["200"]["description"], "Here");
    assert_eq!(parameters(&paths["/braces/%7Bx%7D/{id}"]["get"]), ["id"]);
    assert_eq!(keys(&paths["/every"]), ["delete", "get", "patch", "post", "put"]);
    assert_eq!(keys(&paths["/some"]), ["get"]);
    assert_eq!(paths["/some"]["get"]["x-permdock-permissions"], json!(["job.purge"]));
    assert_eq!(paths["/pending"]["get"]["summary"], "The inbox page");
}

#[test]
fn actix_patterns_become_templates() {
    let paths = &actix_document()["paths"];
    assert_eq!(parameters(&paths["/docs/{id}"]["get"]), ["id"]);
    assert_eq!(parameters(&paths["/files/{tail}"]["get"]), ["tail"]);
    assert!(keys(paths).iter().all(|path| !path.contains('*')));
}

#[test]
fn the_narrowest_route_documents_an_operation() {
    let paths = &actix_document()["paths"];
    for (path, method, permissions) in [
        ("/jobs", "get", json!(["job.list"])),
        ("/jobs", "put", json!(["job.purge"])),
        ("/admin/open", "get", Value::Null),
        ("/admin/other", "get", json!(["job.purge"])),
    ] {
        assert_eq!(paths[path][method]["x-permdock-permissions"], permissions, "{method} {path}");
    }
    assert_eq!(keys(&paths["/administer"]["get"]), ["responses"]);
}
