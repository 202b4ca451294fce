//! `get`, `post` and the rest, for the checked [`Router`](crate::Router).

use std::sync::Arc;

use actix_web::http::Method;
use actix_web::{FromRequest, Handler, Responder, Route, guard, web};
use permdock_approvals::http::Declaration;

use crate::declared::Declared;

/// The handlers of one path, each of them `#[protect]` or `#[public]`.
#[derive(Clone, Default)]
#[must_use]
pub struct MethodRouter(pub(crate) Vec<Endpoint>);

#[derive(Clone)]
pub(crate) struct Endpoint {
    pub(crate) method: &'static str,
    pub(crate) declaration: Declaration,
    /// actix-web's routes cannot leave their thread, so each worker builds its own.
    pub(crate) build: Arc<dyn Fn() -> Route + Send + Sync>,
}

impl Endpoint {
    pub(crate) fn new<F, Args>(method: &'static str, declaration: Declaration, handler: F) -> Self
    where
        F: Handler<Args, Output: Responder + 'static> + Send + Sync,
        Args: FromRequest + 'static,
    {
        let build = move || {
            let route = web::route().to(handler.clone());
            match (method, Method::from_bytes(method.as_bytes())) {
                ("GET", _) => route.guard(guard::Any(guard::Get()).or(guard::Head())),
                ("*", _) | (_, Err(_)) => route,
                (_, Ok(method)) => route.method(method),
            }
        };
        Self { method, declaration, build: Arc::new(build) }
    }
}

macro_rules! methods {
    ($($name:ident $method:literal $what:literal,)*) => {$(
        #[doc = concat!("Routes ", $what, " to a declared handler.")]
        pub fn $name<F, Args, State>(handler: F) -> MethodRouter
        where
            F: Handler<Args, Output: Responder + 'static> + Send + Sync,
            Args: Declared<State> + FromRequest + 'static,
        {
            MethodRouter::default().$name(handler)
        }

        impl MethodRouter {
            #[doc = concat!("Also routes ", $what, " to a declared handler.")]
            pub fn $name<F, Args, State>(mut self, handler: F) -> Self
            where
                F: Handler<Args, Output: Responder + 'static> + Send + Sync,
                Args: Declared<State> + FromRequest + 'static,
            {
                self.0.push(Endpoint::new($method, Args::DECLARATION, handler));
                self
            }
        }
    )*};
}

methods! {
    get "GET" "`GET` and `HEAD` requests",
    post "POST" "`POST` requests",
    put "PUT" "`PUT` requests",
    patch "PATCH" "`PATCH` requests",
    delete "DELETE" "`DELETE` requests",
    head "HEAD" "`HEAD` requests",
    options "OPTIONS" "`OPTIONS` requests",
    any "*" "requests of every method",
}
