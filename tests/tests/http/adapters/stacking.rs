//! A layer that can ask for approval, around a check of another permission.

use actix_web::Scope;
use actix_web::web::{self, Data};
use permdock_actix::Protect;
use permdock_axum::ProtectLayer;
use permdock_tests::lab::{Lab, job, on_actix, on_axum};
use permdock_tests::{Framework, on_both};

on_both! {
    a_checked_router_keeps_the_approval_however_the_layer_is_added,
    a_plain_router_stops_asking_and_spending_once_it_has_seen_the_two,
}

async fn a_checked_router_keeps_the_approval_however_the_layer_is_added(framework: Framework) {
    let lab = Lab::new(|builder| builder);
    let axum = {
        use on_axum::{Router, hello, purge};
        use permdock_axum::routing::post;

        let asking = || ProtectLayer::new(lab.clone(), job::Run);
        let route = |path, handlers| Router::new().route(path, handlers);
        let built = tower::ServiceBuilder::new().layer(asking());
        let plain = ProtectLayer::new(lab.clone(), job::Purge);
        route("/a/x", post(purge))
            .route_layer(asking())
            .merge(route("/b/x", post(purge).layer(built)))
            .merge(route("/c/x", post(hello)).route_layer(plain).route_layer(asking()))
    };
    let actix = {
        use on_actix::{Router, hello, purge};
        use permdock_actix::routing::post;

        let route = |handlers| Router::new().route("/x", handlers);
        let asking = Protect::new(job::Run);
        let both = |scope: Scope| scope.wrap(Protect::new(job::Purge)).wrap(Protect::new(job::Run));
        on_actix::routes()
            .nest("/a", route(post(purge)).wrap(|scope| scope.wrap(Protect::new(job::Run))))
            .nest("/b", route(post(purge)).wrap(move |scope| scope.wrap(asking.clone())))
            .nest("/c", route(post(hello)).wrap(both))
    };
    let actix = actix.with_state(Data::new(lab.clone())).unwrap();
    let axum = on_axum::routes().merge(axum).with_state(lab.clone()).unwrap();
    let app = framework.serve(axum, move |config| actix.config()(config));
    let ask = app.approved(app.post("/a/x").by("alice"), &["bob"]).await;
    for path in ["/a/x", "/b/x", "/c/x"] {
        let answer = app.post(path).by("alice").resuming(&ask).await;
        assert!(answer.text.contains("`job.purge`"), "{}", answer.text);
        answer.misconfigured("check `job.run` innermost");
    }
    assert_eq!(lab.runs(), 0);
    app.post("/run").by("alice").resuming(&ask).await.expect(200);
}

async fn a_plain_router_stops_asking_and_spending_once_it_has_seen_the_two(framework: Framework) {
    let lab = Lab::new(|builder| builder);
    let axum = axum::Router::new()
        .route("/ops/purge", axum::routing::post(on_axum::purge))
        .route("/ops/flush", axum::routing::post(on_axum::bare))
        .route_layer(ProtectLayer::new(lab.clone(), job::Run))
        .with_state(lab.clone());
    let installed = lab.actix();
    let app = framework.serve(axum.merge(lab.axum()), move |config| {
        installed(config);
        let ops = web::scope("/ops")
            .route("/purge", web::post().to(on_actix::purge))
            .route("/flush", web::post().to(on_actix::bare));
        config.service(ops.wrap(Protect::new(job::Run)));
    });
    let call = |path, body: &str| app.post(path).by("alice").body(body);
    let first = app.approved(call("/ops/purge", "1"), &["bob"]).await;
    let second = app.approved(call("/ops/purge", "2"), &["bob"]).await;
    call("/ops/purge", "1").resuming(&first).await.misconfigured("innermost");
    call("/ops/purge", "2").resuming(&second).await.misconfigured("innermost");
    call("/ops/purge", "3").await.misconfigured("innermost");
    assert_eq!(lab.runs(), 0);
    call("/ops/flush", "2").resuming(&second).await.expect(200);
}
