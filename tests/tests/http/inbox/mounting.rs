//! An app of its own: a rule with stages, and an inbox under a prefix that varies.

use actix_web::HttpRequest;
use actix_web::web::Data;
use axum::http::request::Parts;
use permdock_approvals::{BoxError, Leaver, MemoryStore, PermDock, Refusal, RequestId};
use permdock_core::prelude::*;
use permdock_tests::{Framework, Server, on_both};

use crate::inbox::{form, says};

on_both! {
    links_follow_the_prefix,
    a_trailing_slash_opens_the_same_page,
    stages_show_their_own_signatures,
}

pub struct User {
    id: String,
    role: Role,
}

define_permissions! {
    principal: User { id: id, roles: role },
    roles: [Developer, Lead, Security],
    deploy { collection: [Start] },
}

#[policy]
fn deploys() {
    allow(deploy::Start)
        .to(Role::Developer)
        .approval(sequential([by(Role::Lead), by(Role::Security).quorum(2)]));
}

fn person(authorization: Option<&[u8]>) -> Subject {
    let id = String::from_utf8_lossy(authorization.unwrap()).replace("Bearer ", "");
    let role = match id.as_str() {
        "dev" => Role::Developer,
        "lee" => Role::Lead,
        _ => Role::Security,
    };
    Subject::new(User { id, role }).human()
}

#[derive(Clone)]
struct App(PermDock<All>);

impl permdock_axum::PermDockState for App {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, request: &mut Parts) -> Result<Subject, BoxError> {
        Ok(person(request.headers.get("authorization").map(AsRef::as_ref)))
    }
}

impl permdock_actix::PermDockState for App {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, request: &HttpRequest) -> Result<Subject, BoxError> {
        Ok(person(request.headers().get("authorization").map(AsRef::as_ref)))
    }
}

async fn start(framework: Framework, prefix: &str) -> (Server, PermDock<All>, RequestId) {
    let permdock = PermDock::new(MemoryStore::new());
    let dev = person(Some(b"dev"));
    let Err(Refusal::ApprovalRequired(request)) = permdock.enforce(&dev, deploy::Start, ()).await
    else {
        panic!("a deploy needs approval")
    };
    let axum = permdock_axum::Router::new().nest(prefix, permdock_axum::approval_routes());
    let actix =
        permdock_actix::Router::new().nest(prefix, permdock_actix::approval_routes::<All>());
    let actix = actix.with_state(Data::new(App(permdock.clone()))).unwrap();
    let server = framework.serve(axum.with_state(App(permdock.clone())).unwrap(), move |config| {
        config.configure(actix.config());
    });
    (server, permdock, request.id)
}

async fn links_follow_the_prefix(framework: Framework) {
    for (prefix, home) in [("/t/{team}/inbox", "/t/a%20b/inbox"), ("/inbox/", "/inbox/")] {
        let (app, _, id) = start(framework, prefix).await;
        let page = app.get(home).by("lee").await.expect(200).text;
        let action = format!("{}/{id}/approve", home.trim_end_matches('/'));
        assert!(page.contains(&format!("action=\"{action}\"")), "{page}");
        assert!(page.contains(&format!("name=\"home\" value=\"{home}\"")), "{page}");
        let body = format!("home={}", home.replace('%', "%25"));
        says(&form(&app, &action, &body).by("lee").await.expect(200), &["You signed"]);
    }
}

async fn a_trailing_slash_opens_the_same_page(framework: Framework) {
    let (app, _, id) = start(framework, "/t/{team}/inbox").await;
    let page = app.get(&format!("/t/a/inbox/?request={id}")).by("lee").await.expect(200).text;
    assert!(page.contains(&format!("action=\"/t/a/inbox/{id}/approve\"")), "{page}");
}

async fn stages_show_their_own_signatures(framework: Framework) {
    let (app, permdock, id) = start(framework, "/inbox").await;
    let page = async || app.get(&format!("/inbox?request={id}")).by("sue").await.expect(200);
    says(&page().await, &["Stage 2: 0 of 2 from security Opens after", "not your turn"]);
    for signer in ["lee", "sam"] {
        app.post(&format!("/inbox/{id}/approve")).by(signer).await.expect(200);
    }
    let signed =
        ["Stage 1: 1 of 1 from lead lee signed", "Stage 2: 1 of 2 from security sam signed"];
    says(&page().await, &signed);
    permdock.void_signatures_of(&Leaver::new("sam")).await.unwrap();
    says(&page().await, &["Stage 2: 0 of 2", "sam no longer counts"]);
}
