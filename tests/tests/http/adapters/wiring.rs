//! PermDock among an app's other parts, and wiring mistakes that only a request can reveal.

use actix_web::dev::Service;
use actix_web::web::{self, Data};
use actix_web::{HttpMessage, HttpRequest, HttpResponse};
use axum::http::StatusCode;
use axum::routing::{get, post};
use permdock_actix::{PermDockState, Protect, install};
use permdock_approvals::{BoxError, MemoryStore, PermDock};
use permdock_tests::lab::{All, Doc, Lab, Subject, doc, job, on_actix, on_axum};
use permdock_tests::{Framework, Server, on_both, run_case};
use tokio::sync::mpsc;
use tower_http::cors::CorsLayer;

on_both! {
    a_permit_that_nothing_checked_is_a_500,
    a_plain_route_without_an_id_is_a_500,
    the_subject_can_come_from_an_extension,
    a_refusal_carries_cors_headers,
    an_upgrade_is_checked_and_can_be_checked_again,
    an_upgrade_can_wait_for_approval,
}

async fn a_permit_that_nothing_checked_is_a_500(framework: Framework) {
    let lab = Lab::new(|builder| builder);
    let installed = lab.actix();
    let app = framework.serve(
        axum::Router::new()
            .route("/bare/{id}", post(on_axum::bare_publish))
            .with_state(lab.clone()),
        move |config| {
            config
                .configure(&installed)
                .route("/bare/{id}", web::post().to(on_actix::bare_publish));
        },
    );
    for call in [app.post("/bare/1"), app.post("/bare/1").by("alice")] {
        call.await.misconfigured("#[protect(");
    }
    assert_eq!(lab.runs(), 0);
}

async fn a_plain_route_without_an_id_is_a_500(framework: Framework) {
    let (lab, path) = (Lab::new(|builder| builder), "/posts/{id}/comments/{cid}");
    let state = Data::new(lab.clone());
    let app = framework.serve(
        axum::Router::new().route(path, get(on_axum::read_comment)).with_state(lab.clone()),
        move |config| {
            config
                .configure(install(state.clone()))
                .route(path, web::get().to(on_actix::read_comment));
        },
    );
    for call in [app.get("/posts/1/comments/2"), app.get("/posts/1/comments/2").by("victor")] {
        call.await.misconfigured("{comment_id}");
    }
    assert_eq!((lab.loads(), lab.runs()), (0, 0));
}

async fn the_subject_can_come_from_an_extension(framework: Framework) {
    let lab = Lab::new(|builder| builder);
    let (victor, routes) = (lab.user("victor"), lab.actix());
    let app = framework.serve(lab.axum().layer(axum::Extension(victor.clone())), move |config| {
        let victor = victor.clone();
        config.service(web::scope("").configure(&routes).wrap_fn(move |request, inner| {
            request.extensions_mut().insert(victor.clone());
            inner.call(request)
        }));
    });
    app.get("/docs/1").await.expect(200);
    app.call("DELETE", "/jobs").await.denied("no-grant");
    app.get("/approvals/mine").await.expect(200);
}

async fn a_refusal_carries_cors_headers(framework: Framework) {
    let (lab, origin) = (Lab::new(|builder| builder), "https://app.example");
    let layer = permdock_axum::ProtectLayer::new(lab.clone(), job::Run);
    let layered = post(on_axum::bare).route_layer(layer).with_state(lab.clone());
    let routes = lab.actix();
    let app = framework.serve(
        lab.axum().route("/layered", layered).layer(CorsLayer::very_permissive()),
        move |config| {
            let layered = web::post().to(on_actix::bare).wrap(Protect::new(job::Run));
            let scope = web::scope("").configure(&routes).route("/layered", layered);
            config.service(scope.wrap(actix_cors::Cors::permissive()));
        },
    );
    for path in ["/run", "/layered"] {
        for (user, status) in [("nobody", 401), ("victor", 403), ("alice", 403)] {
            let answer = app.post(path).by(user).header("origin", origin).await.expect(status);
            assert_eq!(answer.header("access-control-allow-origin"), Some(origin));
        }
        let preflight = (app.call("OPTIONS", path).header("origin", origin))
            .header("access-control-request-method", "POST")
            .header("access-control-request-headers", "permdock-approval");
        let answer = preflight.await.expect(200);
        assert_eq!(answer.header("access-control-allow-headers"), Some("permdock-approval"));
    }
    assert_eq!(lab.runs(), 0);
}

/// What each accepted socket's task would hold.
type Streams = mpsc::UnboundedSender<(Subject, Doc)>;

mod axum_sockets {
    use axum::Extension;
    use permdock_axum::prelude::*;

    use super::{StatusCode, Streams, doc};

    #[protect(doc::Read)]
    pub async fn watch(permit: Permit<doc::Read>, streams: Extension<Streams>) -> StatusCode {
        let (subject, doc, ()) = permit.into_parts();
        streams.send((subject, doc)).unwrap();
        StatusCode::SWITCHING_PROTOCOLS
    }

    #[protect(doc::Publish)]
    pub async fn broadcast() -> StatusCode {
        StatusCode::SWITCHING_PROTOCOLS
    }
}

mod actix_sockets {
    use permdock_actix::prelude::*;

    use super::{Data, HttpResponse, Streams, doc};

    #[protect(doc::Read)]
    pub async fn watch(permit: Permit<doc::Read>, streams: Data<Streams>) -> HttpResponse {
        let (subject, doc, ()) = permit.into_parts();
        streams.send((subject, doc)).unwrap();
        HttpResponse::SwitchingProtocols().upgrade("websocket").finish()
    }

    #[protect(doc::Publish)]
    pub async fn broadcast(_socket: actix_web::web::Payload) -> HttpResponse {
        HttpResponse::SwitchingProtocols().upgrade("websocket").finish()
    }
}

fn sockets(framework: Framework, lab: &Lab, streams: Streams) -> Server {
    let axum = axum::Router::new()
        .route("/watch/{id}", get(axum_sockets::watch))
        .route("/broadcast/{id}", get(axum_sockets::broadcast))
        .layer(axum::Extension(streams.clone()));
    let routes = lab.actix();
    framework.serve(axum.with_state(lab.clone()).merge(lab.axum()), move |config| {
        (config.configure(&routes).app_data(Data::new(streams.clone())))
            .route("/watch/{id}", web::get().to(actix_sockets::watch))
            .route("/broadcast/{id}", web::get().to(actix_sockets::broadcast));
    })
}

async fn upgrade(app: &Server, path: &str, user: &str, more: &[&str]) -> permdock_tests::Answer {
    let user = format!("authorization: Bearer {user}");
    let handshake =
        ["connection: Upgrade", "upgrade: websocket", "sec-websocket-version: 13", &user];
    app.raw("GET", path, &[&handshake, more].concat(), "").await
}

async fn an_upgrade_is_checked_and_can_be_checked_again(framework: Framework) {
    let (lab, (streams, mut opened)) = (Lab::new(|builder| builder), mpsc::unbounded_channel());
    let app = sockets(framework, &lab, streams);
    upgrade(&app, "/watch/1", "reader-agent", &[]).await.denied("not-delegated");
    assert!(opened.is_empty());

    upgrade(&app, "/watch/1", "victor", &[]).await.expect(101);
    let (subject, doc) = opened.recv().await.unwrap();
    assert!(subject.can(doc::Read, &lab.doc(&doc.id).unwrap()));
    lab.set_user("victor", "acme", &[]);
    assert!(!lab.user(&subject.principal().unwrap().id).can(doc::Read, &doc));
    lab.set_doc("1", "globex", 10);
    assert!(!subject.can(doc::Read, &lab.doc(&doc.id).unwrap()));
}

async fn an_upgrade_can_wait_for_approval(framework: Framework) {
    let lab = Lab::new(|builder| builder);
    let app = sockets(framework, &lab, mpsc::unbounded_channel().0);
    let ask = upgrade(&app, "/broadcast/1", "alice", &[]).await.ask();
    app.approve(&ask).by("bob").await.expect(200);
    // Some proxies add an empty length to a handshake.
    let more = ["content-length: 0", &format!("permdock-approval: {}", ask.token)];
    upgrade(&app, "/broadcast/1", "alice", &more).await.expect(101);
}

/// In axum the same mistake does not compile.
#[test]
fn actix_without_install_is_a_500() {
    run_case(async {
        let lab = Data::new(Lab::new(|builder| builder));
        let app = Server::actix(move |config| {
            (config.app_data(lab.clone()))
                .route("/macro", web::to(on_actix::list))
                .route("/middleware", web::to(on_actix::bare).wrap(Protect::new(job::List)));
        });
        for path in ["/macro", "/middleware"] {
            app.get(path).await.misconfigured("permdock_actix::install");
            app.get(path).by("alice").await.misconfigured("permdock_actix::install");
        }
    });
}

/// State that has the handle, and not what the loader takes.
struct Handle(PermDock<All>, Subject);

impl PermDockState for Handle {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, _: &HttpRequest) -> Result<Subject, BoxError> {
        Ok(self.1.clone())
    }
}

#[test]
fn actix_without_the_loaders_state_is_a_500() {
    run_case(async {
        let lab = Lab::new(|builder| builder);
        let state = Data::new(Handle(lab.permdock.clone(), lab.user("alice")));
        let app = Server::actix(move |config| {
            config.configure(install(state.clone())).route("/{id}", web::to(on_actix::read));
        });
        app.get("/1").await.misconfigured("app_data");
    });
}

#[test]
fn actix_diagnoses_a_memory_store_for_each_worker() {
    run_case(async {
        let alice = Lab::new(|builder| builder).user("alice");
        let serve = |shared: Option<MemoryStore>| {
            let alice = alice.clone();
            Server::actix(move |config| {
                let permdock = PermDock::new(shared.clone().unwrap_or_default());
                let run = web::to(|| async { "ran" }).wrap(Protect::new(job::Run));
                config
                    .configure(install(Data::new(Handle(permdock, alice.clone()))))
                    .route("/", run);
            })
        };
        serve(None).post("/").await.misconfigured("before `HttpServer::new`");

        let app = serve(Some(MemoryStore::new()));
        let ask = app.post("/").await.ask();
        for _ in 0..8 {
            assert_eq!(app.post("/").await.ask(), ask);
        }
    });
}
