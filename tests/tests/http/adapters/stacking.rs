//! A layer that can ask for approval, around a check of another permission.

use actix_web::web::{self, Data};
use permdock_actix::Protect;
use permdock_approvals::ConfigError;
use permdock_axum::ProtectLayer;
use permdock_tests::lab::{Lab, job, on_actix, on_axum};
use permdock_tests::{Framework, on_both};

on_both! {
    a_plain_router_stops_asking_and_spending_once_it_has_seen_the_two,
}

#[track_caller]
fn assert_conflict<T>(finished: Result<T, ConfigError>) {
    let error = finished.err().expect("it starts").to_string();
    assert!(
        error.contains("`job.purge`") && error.contains("check `job.run` innermost"),
        "{error}"
    );
}

#[test]
fn a_checked_axum_router_does_not_start() {
    use on_axum::{Router, hello, purge, run};
    use permdock_axum::routing::post;

    let lab = Lab::new(|builder| builder);
    let asking = || ProtectLayer::new(lab.clone(), job::Run);
    let plain = || ProtectLayer::new(lab.clone(), job::Purge);
    let route = |handlers| Router::new().route("/", handlers);
    let finish = |router: Router| Router::new().nest("/ops", router).with_state::<()>(lab.clone());
    assert_conflict(finish(route(post(purge)).route_layer(asking())));
    assert_conflict(finish(route(post(purge)).layer(tower::ServiceBuilder::new().layer(asking()))));
    assert_conflict(finish(route(post(purge).layer(asking()))));
    assert_conflict(finish(route(post(hello)).route_layer(plain()).route_layer(asking())));
    assert!(finish(route(post(run)).route_layer(asking()).route_layer(plain())).is_ok());
}

#[test]
fn a_checked_actix_router_does_not_start() {
    use on_actix::{Router, purge, run};
    use permdock_actix::routing::post;

    let lab = Data::new(Lab::new(|builder| builder));
    let finish = |handlers| {
        let asking = Protect::new(job::Run);
        let wrapped =
            Router::new().route("/", handlers).wrap(move |scope| scope.wrap(asking.clone()));
        Router::new().nest("/ops", wrapped).with_state(lab.clone())
    };
    assert_conflict(finish(post(purge)));
    assert!(finish(post(run)).is_ok());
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
