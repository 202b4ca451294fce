//! Rows that are found by several parameters and the caller's tenant.

use actix_web::web::Data;
use permdock_tests::{Framework, on_both};

use super::desk::{Desk, on_actix, on_axum};

on_both!(
    an_approval_serves_only_its_own_composite_id,
    a_bad_parameter_is_a_404,
    the_link_names_the_tenant
);

async fn an_approval_serves_only_its_own_composite_id(framework: Framework) {
    let (desk, server) = Desk::start(framework);
    let escalate = |project: &str| server.post(&format!("/projects/{project}/tickets/2/escalate"));
    let ask = server.approved(escalate("web").by("ann"), &["fay"]).await;
    assert_eq!(server.request(&ask).by("ann").await.json["resource"]["id"], "web/2");
    escalate("app").by("ann").resuming(&ask).await.not_resumed("approval-mismatch");
    escalate("web").by("gus").resuming(&ask).await.not_resumed("approval-mismatch");
    assert_eq!(desk.runs(), 0);
    assert_eq!(escalate("web").by("ann").resuming(&ask).await.text, "acme web 2");

    let slashed = escalate("a%2Fb").by("gus").await.ask();
    let request = server.request(&slashed).by("gus").await.json;
    assert_eq!(
        (&request["resource"]["id"], &request["tenant"]),
        (&"a%2Fb/2".into(), &"globex".into())
    );
}

async fn a_bad_parameter_is_a_404(framework: Framework) {
    let (_, server) = Desk::start(framework);
    for number in ["two", "-1", "99999999999", "10"] {
        server.post(&format!("/projects/web/tickets/{number}/escalate")).by("ann").await.blank(404);
    }
    server.post("/projects/web/tickets/2/escalate").await.blank(401);
    server.post("/moves/1/x").by("ann").await.blank(404);
}

async fn the_link_names_the_tenant(framework: Framework) {
    let (_, server) =
        Desk::start_with(framework, |it| it.inbox_url("https://{tenant}.example.com/approvals"));
    let approval =
        &server.post("/projects/web/tickets/2/escalate").by("gus").await.json["approval"];
    let id = approval["id"].as_str().unwrap();
    assert_eq!(approval["at"], format!("https://globex.example.com/approvals?request={id}"));
}

#[test]
fn a_missing_parameter_fails_at_start_up() {
    let desk = Desk::new(|builder| builder);
    macro_rules! error {
        ($app:ident, $adapter:ident, $state:expr, $path:literal, $handler:ident) => {{
            let router = $app::Router::new().route($path, $adapter::routing::post($app::$handler));
            router.with_state($state)
        }};
    }
    let [composite, closure]: [Result<axum::Router, _>; 2] = [
        error!(on_axum, permdock_axum, desk.clone(), "/{slug}/{number}", escalate),
        error!(on_axum, permdock_axum, desk.clone(), "/{from}/{to}", move_all),
    ];
    let errors = [
        (composite.err(), "`{project}`, which `POST /{slug}/{number}` lacks"),
        (closure.err(), "`{onto}`"),
        (
            error!(on_actix, permdock_actix, Data::new(desk.clone()), "/{slug}/{number}", escalate)
                .err(),
            "`{project}`",
        ),
        (
            error!(on_actix, permdock_actix, Data::new(desk.clone()), "/{from}/{to}", move_all)
                .err(),
            "`{onto}`",
        ),
        (
            error!(on_actix, permdock_actix, Data::new(desk), "/transfers", transfer).err(),
            "`{account_id}`",
        ),
    ];
    for (error, named) in errors {
        let error = error.unwrap().to_string();
        assert!(error.contains(named), "{error}");
    }
}
