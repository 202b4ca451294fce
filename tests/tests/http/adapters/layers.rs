//! The tower layer and the actix-web middleware.

use std::convert::Infallible;

use actix_web::web::{self, ServiceConfig};
use axum::routing::{any, get, post};
use permdock_actix::Protect;
use permdock_axum::ProtectLayer;
use permdock_tests::lab::{Lab, comment, doc, job, on_actix, on_axum};
use permdock_tests::{Framework, Server, on_both};
use tower::{Layer, service_fn};

on_both! {
    one_route_gets_the_whole_flow,
    a_denied_group_does_not_fall_through,
    a_group_binds_the_parameters_of_its_routes,
    a_group_of_fixed_paths_binds_none,
    a_group_never_guesses_the_row,
    a_foreign_service_is_bound_by_method_and_path,
    stacked_permissions_must_all_hold,
    a_permission_checked_twice_spends_once,
}

fn start(framework: Framework) -> (Lab, Server) {
    let lab = Lab::new(|builder| builder);
    let installed = lab.actix();
    let server = framework.serve(axum_app(&lab), move |config| {
        installed(config);
        actix_app(config);
    });
    (lab, server)
}

fn axum_app(lab: &Lab) -> axum::Router {
    use on_axum::{bare, bare_publish, publish, purge};

    macro_rules! layer {
        ($permission:path) => {
            ProtectLayer::new(lab.clone(), $permission)
        };
    }
    let route = |path, handlers| axum::Router::new().route(path, handlers);
    let foreign = {
        let lab = lab.clone();
        service_fn(move |_| std::future::ready(Ok::<_, Infallible>(lab.ran("bare"))))
    };
    route("/one/{id}", post(bare_publish).route_layer(layer!(doc::Publish)))
        .route("/twice/{id}", post(publish).route_layer(layer!(doc::Publish)))
        .route("/stacked/{id}", post(purge).route_layer(layer!(doc::Read)))
        .nest("/admin", route("/jobs", get(bare)).route_layer(layer!(job::Purge)))
        .nest(
            "/ops",
            route("/restart/{host}", post(bare))
                .route("/flush", post(bare))
                .route_layer(layer!(job::Run)),
        )
        .nest("/posts/{id}", route("/comments/{cid}", get(bare)).route_layer(layer!(comment::Read)))
        .nest("/shelf/{id}", route("/cover", get(bare)).route_layer(layer!(doc::Read)))
        .nest("/case/{doc_id}", route("/notes/{id}", get(bare)).route_layer(layer!(doc::Read)))
        .nest_service("/files", layer!(job::Run).layer(foreign))
        .fallback(any(bare))
        .with_state(lab.clone())
        .merge(lab.axum())
}

fn actix_app(config: &mut ServiceConfig) {
    use on_actix::{bare, bare_publish, publish, purge};

    let group = |prefix, path| web::scope(prefix).route(path, web::to(bare));
    config
        .route("/one/{id}", web::post().to(bare_publish).wrap(Protect::new(doc::Publish)))
        .route("/twice/{id}", web::post().to(publish).wrap(Protect::new(doc::Publish)))
        .service(web::resource("/stacked/{id}").post(purge).wrap(Protect::new(doc::Read)))
        .service(group("/admin", "/jobs").wrap(Protect::new(job::Purge)))
        .service(
            group("/ops", "/restart/{host}")
                .route("/flush", web::to(bare))
                .wrap(Protect::new(job::Run)),
        )
        .service(group("/posts/{id}", "/comments/{cid}").wrap(Protect::new(comment::Read)))
        .service(group("/shelf/{id}", "/cover").wrap(Protect::new(doc::Read)))
        .service(group("/case/{doc_id}", "/notes/{id}").wrap(Protect::new(doc::Read)))
        .service(web::scope("/files").default_service(web::to(bare)).wrap(Protect::new(job::Run)))
        .route("/{anything:.*}", web::to(bare));
}

async fn one_route_gets_the_whole_flow(framework: Framework) {
    let (lab, app) = start(framework);
    app.post("/one/1").await.blank(401);
    app.post("/one/1").by("gina").await.blank(404);
    app.post("/one/1").by("victor").await.denied("no-grant");
    let ask = app.approved(app.post("/one/1").by("alice"), &["bob"]).await;
    assert_eq!(app.post("/docs/1/publish").by("alice").await.ask(), ask, "as under `#[protect]`");
    assert_eq!(app.post("/one/1").by("alice").resuming(&ask).await.expect(200).text, "doc 1");
    app.post("/one/1").by("alice").resuming(&ask).await.not_resumed("approval-consumed");
    assert_eq!(lab.runs(), 1);
}

async fn a_denied_group_does_not_fall_through(framework: Framework) {
    let (lab, app) = start(framework);
    app.get("/admin/jobs").by("victor").await.denied("no-grant");
    app.get("/admin/jobs").await.blank(401);
    assert_eq!(lab.runs(), 0);
    app.get("/admin/jobs").by("alice").await.expect(200);
    app.get("/elsewhere").by("victor").await.expect(200);
}

async fn a_group_binds_the_parameters_of_its_routes(framework: Framework) {
    let (lab, app) = start(framework);
    let restart = |host| app.post(&format!("/ops/restart/{host}")).by("alice");
    let ask = app.approved(restart("staging"), &["bob"]).await;
    restart("production").resuming(&ask).await.not_resumed("approval-mismatch");
    restart("staging").resuming(&ask).await.expect(200);
    assert_eq!(lab.runs(), 1);
}

async fn a_group_of_fixed_paths_binds_none(framework: Framework) {
    let (_, app) = start(framework);
    let plain = app.post("/run").by("alice").await.ask();
    assert_eq!(app.post("/ops/flush").by("alice").await.ask(), plain);
}

async fn a_group_never_guesses_the_row(framework: Framework) {
    let (lab, app) = start(framework);
    for path in ["/posts/1/comments/2", "/posts/1/comments/%7Bcid%7D"] {
        app.get(path).by("victor").await.misconfigured("{comment_id}");
    }
    assert_eq!((lab.loads(), lab.runs()), (0, 0));
    for (own, foreign) in [
        ("/shelf/1/cover", "/shelf/foreign/cover"),
        ("/case/1/notes/foreign", "/case/foreign/notes/1"),
    ] {
        app.get(own).by("victor").await.expect(200);
        app.get(foreign).by("victor").await.blank(404);
    }
}

async fn a_foreign_service_is_bound_by_method_and_path(framework: Framework) {
    let (lab, app) = start(framework);
    app.get("/files/report").by("victor").await.denied("no-grant");
    for path in ["/files/report", "/files/files"] {
        let ask = app.approved(app.get(path).by("alice"), &["bob"]).await;
        for other in [app.get("/files/salaries"), app.get("/files"), app.call("DELETE", path)] {
            other.by("alice").resuming(&ask).await.not_resumed("approval-mismatch");
        }
        app.get(path).by("alice").resuming(&ask).await.expect(200);
    }
    assert_eq!(lab.runs(), 2);
}

async fn stacked_permissions_must_all_hold(framework: Framework) {
    let (lab, app) = start(framework);
    app.post("/stacked/1").by("gina").await.blank(404);
    let inner = app.post("/stacked/1").by("victor").await.denied("no-grant");
    assert_eq!(inner.json["permission"], "job.purge");
    app.post("/stacked/1").by("alice").await.expect(200);
    assert_eq!(lab.runs(), 1);
}

async fn a_permission_checked_twice_spends_once(framework: Framework) {
    let (lab, app) = start(framework);
    let ask = app.approved(app.post("/twice/1").by("alice"), &["bob"]).await;
    let answer = app.post("/twice/1").by("alice").resuming(&ask).await.expect(200);
    assert!(answer.text.ends_with(&ask.id), "{}", answer.text);
    assert_eq!(lab.runs(), 1);
}
