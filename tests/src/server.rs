//! Serves an app on a loopback socket, with either framework.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use actix_web::web::ServiceConfig;
use actix_web::{App, HttpServer};
use tokio::sync::oneshot;

/// Runs each named `async fn(Framework)` as two tests, `name::axum` and `name::actix`.
#[macro_export]
macro_rules! on_both {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            #[test]
            fn axum() {
                $crate::run_case(super::$case($crate::Framework::Axum));
            }

            #[test]
            fn actix() {
                $crate::run_case(super::$case($crate::Framework::Actix));
            }
        }
    )*};
}

/// Runs a case with logs captured, and fails it rather than let it hang.
pub fn run_case(case: impl Future<Output = ()>) {
    run_boxed(Box::pin(case));
}

/// Not generic, so that Tokio's machinery is compiled once and not for every case.
fn run_boxed(case: Pin<Box<dyn Future<Output = ()> + '_>>) {
    crate::logs::capture();
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap();
    runtime.block_on(async {
        tokio::time::timeout(Duration::from_secs(60), case).await.expect("the case hangs");
    });
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    Axum,
    Actix,
}

impl Framework {
    /// As a request's `adapter` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Axum => "axum",
            Self::Actix => "actix",
        }
    }

    /// Serves this framework's spelling of an app.
    pub fn serve(
        self,
        axum: axum::Router,
        actix: impl Fn(&mut ServiceConfig) + Clone + Send + 'static,
    ) -> Server {
        match self {
            Self::Axum => Server::axum(axum),
            Self::Actix => Server::actix(actix),
        }
    }
}

/// Stops when it is dropped.
pub struct Server {
    pub(crate) address: SocketAddr,
    pub(crate) client: reqwest::Client,
    _running: oneshot::Sender<()>,
}

impl Server {
    pub fn axum(app: axum::Router) -> Self {
        let (server, listener, dropped) = Self::bind();
        let listener = tokio::net::TcpListener::from_std(listener).unwrap();
        let serving =
            axum::serve(listener, app).with_graceful_shutdown(async { _ = dropped.await });
        tokio::spawn(serving.into_future());
        server
    }

    /// Each of four workers calls `app`.
    pub fn actix(app: impl Fn(&mut ServiceConfig) + Clone + Send + 'static) -> Self {
        let app = Mutex::new(app);
        Self::actix_erased(Arc::new(move |config| {
            let app = app.lock().unwrap().clone();
            app(config);
        }))
    }

    /// Not generic, so that the server is compiled once and not for every app.
    fn actix_erased(app: Arc<dyn Fn(&mut ServiceConfig) + Send + Sync>) -> Self {
        let (server, listener, dropped) = Self::bind();
        std::thread::spawn(move || {
            actix_web::rt::System::new().block_on(async {
                let serving = HttpServer::new(move || App::new().configure(&*app))
                    .workers(4)
                    .disable_signals()
                    .listen(listener)
                    .unwrap()
                    .run();
                let handle = serving.handle();
                actix_web::rt::spawn(serving);
                _ = dropped.await;
                handle.stop(false).await;
            });
        });
        server
    }

    /// One that another process runs, at an origin that it has printed.
    pub fn at(origin: &str) -> Self {
        Self { address: origin.trim_start_matches("http://").parse().unwrap(), ..Self::bind().0 }
    }

    /// Such as `http://127.0.0.1:49152`.
    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    fn bind() -> (Self, TcpListener, oneshot::Receiver<()>) {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        // A fresh connection for each call spreads the calls over the workers.
        let client = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0);
        let (address, client) = (listener.local_addr().unwrap(), client.build().unwrap());
        let (running, dropped) = oneshot::channel();
        (Self { address, client, _running: running }, listener, dropped)
    }
}
