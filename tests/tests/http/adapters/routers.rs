//! The checked routers: what they match, record and refuse at start-up.

use std::convert::Infallible;

use actix_web::web::{self, Data};
use permdock_actix::Protect;
use permdock_approvals::{Access, ConfigError, Route};
use permdock_axum::{ProtectLayer, PublicService};
use permdock_tests::lab::{Lab, comment, doc, job, on_actix, on_axum};
use permdock_tests::{Framework, Server, on_both};
use tower::{Layer, service_fn};

on_both! {
    a_nested_router_reads_parameters_by_name,
    a_fixed_path_beside_a_parameter_keeps_its_permission,
    the_manifest_lists_every_route,
    every_listed_route_is_served_as_declared,
    a_route_without_an_id_fails_at_start_up,
    a_service_needs_its_id_named,
}

/// Builds the same routes with either adapter's names.
macro_rules! checked {
    ($adapter:ident, $lab:ident, $routes:expr) => {{
        #[allow(unused_imports)]
        use {$adapter::routing::*, $lab::*};
        $routes
    }};
}

macro_rules! sample {
    ($adapter:ident, $lab:ident) => {
        checked!($adapter, $lab, {
            let docs = Router::new().route("/", get(list)).route("/{id}", get(read).post(publish));
            Router::new()
                .route("/hello", any(hello))
                .nest("/orgs/{org}", Router::new().nest("/docs", docs))
                // These two lie under the prefix above, and come later.
                .route("/orgs/{org}/jobs", delete(purge))
                .nest("/orgs/{org}/archive", Router::new().route("/{id}", get(read)))
                .merge(Router::new().route("/jobs", get(list)))
                .route("/jobs", delete(purge))
                .fallback(purge)
        })
    };
}

fn axum_sample(lab: &Lab) -> on_axum::Router {
    let service = service_fn(|_| async { Ok::<_, Infallible>("file") });
    sample!(permdock_axum, on_axum)
        .nest_service("/files", ProtectLayer::new(lab.clone(), job::Purge).layer(service))
        .nest_service("/assets", PublicService(service))
}

fn actix_sample() -> on_actix::Router {
    let service = || web::resource("/{name}").to(|| async { "file" });
    sample!(permdock_actix, on_actix)
        .protected_service("/files", Protect::new(job::Purge), service)
        .public_service("/assets", service)
}

pub fn listed(manifest: &[Route]) -> Vec<String> {
    let line = |route: &Route| {
        let access = match route.access {
            Access::Protected { permission, .. } => permission,
            Access::Public => "public",
            Access::Approvals => "approvals",
            other => panic!("{other:?}"),
        };
        format!("{} {} {access}", route.method, route.path)
    };
    manifest.iter().map(line).collect()
}

async fn a_nested_router_reads_parameters_by_name(framework: Framework) {
    let (_, app) = Lab::start(framework);
    for path in ["/v1/docs/2", "/orgs/1/docs/2", "/books/2/pages/1"] {
        assert_eq!(app.get(path).by("victor").await.expect(200).text, "doc 2");
        app.get(path).by("gina").await.blank(404);
    }
}

async fn a_fixed_path_beside_a_parameter_keeps_its_permission(framework: Framework) {
    let (_, app) = Lab::start(framework);
    assert_eq!(app.get("/w/1").by("victor").await.expect(200).text, "doc 1");
    let denied = app.post("/w/action").by("victor").await.denied("no-grant");
    assert_eq!(denied.json["permission"], "job.purge");
    assert_eq!(app.post("/w/action").by("alice").await.expect(200).text, "purged");
}

async fn the_manifest_lists_every_route(framework: Framework) {
    let (sample, lab) = match framework {
        Framework::Axum => (
            listed(axum_sample(&Lab::new(|it| it)).manifest()),
            listed(on_axum::routes().manifest()),
        ),
        Framework::Actix => {
            (listed(actix_sample().manifest()), listed(on_actix::routes().manifest()))
        }
    };
    let expected = [
        "* /hello public",
        "GET /orgs/{org}/docs job.list",
        "GET /orgs/{org}/docs/{id} doc.read",
        "POST /orgs/{org}/docs/{id} doc.publish",
        "DELETE /orgs/{org}/jobs job.purge",
        "GET /orgs/{org}/archive/{id} doc.read",
        "GET /jobs job.list",
        "DELETE /jobs job.purge",
        "* /* job.purge",
        "* /files/* job.purge",
        "* /assets/* public",
    ];
    assert_eq!(sample, expected);
    assert!(lab.contains(&"POST /approvals/{request_id}/approve approvals".to_owned()), "{lab:?}");
}

async fn every_listed_route_is_served_as_declared(framework: Framework) {
    let lab = Lab::new(|builder| builder);
    let routes = actix_sample().with_state(Data::new(lab.clone())).unwrap();
    let app: Server = framework
        .serve(axum_sample(&lab).with_state(lab).unwrap(), move |config| routes.config()(config));
    for (method, path, text) in [("PUT", "/hello", "hello"), ("GET", "/assets/a", "file")] {
        assert_eq!(app.call(method, path).await.expect(200).text, text);
    }
    for (method, path, permission, text) in [
        ("GET", "/orgs/acme/docs", "job.list", "jobs"),
        ("GET", "/orgs/acme/docs/1", "doc.read", "doc 1"),
        ("GET", "/orgs/acme/archive/2", "doc.read", "doc 2"),
        ("DELETE", "/orgs/acme/jobs", "job.purge", "purged"),
        ("GET", "/jobs", "job.list", "jobs"),
        ("DELETE", "/jobs", "job.purge", "purged"),
        ("GET", "/files/a", "job.purge", "file"),
        ("GET", "/unknown", "job.purge", "purged"),
        ("GET", "/orgs/acme/unknown", "job.purge", "purged"),
    ] {
        let refused = app.call(method, path).by("idle-agent").await.denied("no-delegation");
        assert_eq!(refused.json["permission"], permission, "{path}");
        assert_eq!(app.call(method, path).by("alice").await.expect(200).text, text);
    }
}

async fn a_route_without_an_id_fails_at_start_up(framework: Framework) {
    let start = |prefix, path| -> Result<(), ConfigError> {
        let lab = Lab::new(|builder| builder);
        macro_rules! routes {
            ($adapter:ident, $lab:ident) => {
                checked!(
                    $adapter,
                    $lab,
                    Router::new().nest(prefix, Router::new().route(path, get(read_comment)))
                )
            };
        }
        match framework {
            Framework::Axum => routes!(permdock_axum, on_axum).with_state::<()>(lab).map(drop),
            Framework::Actix => {
                routes!(permdock_actix, on_actix).with_state(Data::new(lab)).map(drop)
            }
        }
    };
    for (prefix, path) in [("/posts/{id}", "/comments/{cid}"), ("/posts", "/comments")] {
        let message = start(prefix, path).unwrap_err().to_string();
        assert!(message.contains(&format!("`GET {prefix}{path}`")), "{message}");
        assert!(message.contains("{comment_id}"), "{message}");
    }
    start("/posts/{post}", "/comments/{id}").unwrap();
    start("/comments/{comment_id}", "/likes/{id}").unwrap();
}

/// What follows a service's prefix is unknown, so `{id}` there may not be the last parameter.
async fn a_service_needs_its_id_named(framework: Framework) {
    let lab = Lab::new(|builder| builder);
    let start = |prefix| -> Result<(), ConfigError> {
        let lab = lab.clone();
        match framework {
            Framework::Axum => {
                let service = service_fn(|_| async { Ok::<_, Infallible>("file") });
                let service = ProtectLayer::new(lab.clone(), comment::Read).layer(service);
                on_axum::Router::new().nest_service(prefix, service).with_state::<()>(lab).map(drop)
            }
            Framework::Actix => on_actix::Router::new()
                .protected_service(prefix, Protect::new(comment::Read), || web::scope(""))
                .with_state(Data::new(lab))
                .map(drop),
        }
    };
    assert!(matches!(start("/posts/{id}"), Err(ConfigError::NoIdParameter { .. })));
    start("/comments/{comment_id}").unwrap();
}

/// The first scope would take every request, and leave the second's routes listed but dead.
#[test]
fn actix_refuses_two_scopes_with_one_prefix() {
    let twice = |second| {
        let routes = checked!(permdock_actix, on_actix, {
            let first = Router::new().nest("/orgs/{org}", Router::new().route("/a", get(list)));
            let both = first.nest(second, Router::new().route("/b", get(list)));
            Router::new().nest("/api", both)
        });
        routes.with_state(Data::new(Lab::new(|builder| builder))).map(drop)
    };
    for second in ["/orgs/{org}", "/orgs/{tenant}/"] {
        let message = twice(second).unwrap_err().to_string();
        assert!(message.contains("/orgs/") && message.contains("merge"), "{message}");
    }
    twice("/orgs/{org}/more").unwrap();
    twice("/orgs").unwrap();
}

#[test]
fn actix_wraps_a_nested_router_in_middleware() {
    permdock_tests::run_case(async {
        let routes = checked!(permdock_actix, on_actix, {
            let inner = Router::new().route("/hello", get(hello));
            Router::new()
                .nest("/docs/{doc_id}", inner.wrap(|scope| scope.wrap(Protect::new(doc::Read))))
        });
        let routes = routes.with_state(Data::new(Lab::new(|builder| builder))).unwrap();
        let app = Server::actix(move |config| routes.config()(config));
        app.get("/docs/1/hello").by("gina").await.blank(404);
        app.get("/docs/1/hello").by("victor").await.expect(200);
    });
}
