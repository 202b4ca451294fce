//! `#[derive(PermDockState)]` takes the caller from the app's own extractor.

use std::future::{Ready, ready};

use actix_web::error::InternalError;
use actix_web::{HttpRequest, HttpResponse};
use axum::http::StatusCode;
use axum::http::request::Parts;
use permdock_approvals::{MemoryStore, PermDock};
use permdock_core::prelude::*;
use permdock_tests::{Framework, Server, on_both};

on_both! {
    the_extractor_says_who_asks_and_who_approves,
    a_rejection_is_anonymous_and_a_server_error_is_an_outage,
}

struct User {
    id: String,
    name: Option<String>,
    role: Role,
}

define_permissions! {
    principal: User { id: id, name: name, roles: role },
    roles: [Developer, Lead],
    deploy { collection: [Start, Watch] },
}

#[policy]
fn deploys() {
    allow(deploy::Watch).to(anyone());
    allow(deploy::Start).to(Role::Developer).approval(by(Role::Lead));
}

/// The app's extractor. A token is an id, `id=name`, or the status to reject it with.
struct Session(User);

fn session(header: Option<&[u8]>) -> Result<Session, u16> {
    let token = String::from_utf8_lossy(header.ok_or(401_u16)?).replace("Bearer ", "");
    let (id, name) = token.split_once('=').map_or((&*token, None), |(id, name)| (id, Some(name)));
    let role = if id == "lee" { Role::Lead } else { Role::Developer };
    id.parse()
        .map_or_else(|_| Ok(Session(User { id: id.into(), name: name.map(Into::into), role })), Err)
}

impl<S: Sync> axum::extract::FromRequestParts<S> for Session {
    type Rejection = StatusCode;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, StatusCode> {
        session(request.headers.get("authorization").map(|header| header.as_bytes()))
            .map_err(|status| status.try_into().unwrap())
    }
}

impl actix_web::FromRequest for Session {
    type Error = actix_web::Error;
    type Future = Ready<actix_web::Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut actix_web::dev::Payload) -> Self::Future {
        let session =
            session(request.headers().get("authorization").map(|header| header.as_bytes()));
        ready(session.map_err(|status| {
            InternalError::from_response("", HttpResponse::new(status.try_into().unwrap())).into()
        }))
    }
}

fn person(Session(user): Session) -> Subject {
    Subject::new(user).human()
}

#[derive(Clone, permdock_axum::PermDockState)]
#[permdock(subject = |Session(user)| Subject::new(user).human())]
struct OnAxum {
    _other: u8,
    handle: PermDock<All>,
}

#[derive(permdock_actix::PermDockState)]
#[permdock(subject = person)]
struct OnActix<T: 'static>(T, permdock_actix::PermDock<All>);

macro_rules! routes {
    ($adapter:ident) => {{
        #[$adapter::protect(deploy::Start)]
        async fn start() -> &'static str {
            "started"
        }

        #[$adapter::protect(deploy::Watch)]
        async fn watch() -> &'static str {
            "idle"
        }

        $adapter::Router::new().route("/deploy", $adapter::routing::get(watch).post(start))
    }};
}

pub fn serve(framework: Framework) -> Server {
    let handle = PermDock::new(MemoryStore::new());
    let actix =
        routes!(permdock_actix).nest("/approvals", permdock_actix::approval_routes::<All>());
    let actix = actix.with_state(actix_web::web::Data::new(OnActix((), handle.clone()))).unwrap();
    let axum = routes!(permdock_axum).nest("/approvals", permdock_axum::approval_routes());
    let axum = axum.with_state(OnAxum { _other: 0, handle }).unwrap();
    framework.serve(axum, move |config| actix.config()(config))
}

async fn the_extractor_says_who_asks_and_who_approves(framework: Framework) {
    let app = serve(framework);
    app.post("/deploy").by("lee").await.denied("no-grant");
    let ask = app.approved(app.post("/deploy").by("ann"), &["lee"]).await;
    assert_eq!(app.post("/deploy").by("ann").resuming(&ask).await.expect(200).text, "started");
}

async fn a_rejection_is_anonymous_and_a_server_error_is_an_outage(framework: Framework) {
    let app = serve(framework);
    for status in ["303", "400", "401", "403"] {
        app.post("/deploy").by(status).await.blank(401);
        app.get("/deploy").by(status).await.expect(200);
    }
    for status in ["500", "503"] {
        app.post("/deploy").by(status).await.blank(503);
        app.get("/deploy").by(status).await.blank(503);
    }
}
