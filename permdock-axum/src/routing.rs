//! `get`, `post` and the rest, for the checked [`Router`](crate::Router).

use std::convert::Infallible;

use axum::extract::Request;
use axum::response::IntoResponse;
use axum::routing::Route;
use permdock_approvals::Access;
use permdock_approvals::http::Declaration;
use tower::{Layer, Service};

use crate::declared::{Declared, Handler};

/// The handlers of one path, each of them `#[protect]` or `#[public]`.
#[derive(Clone, Debug)]
#[must_use]
pub struct MethodRouter<S = ()> {
    pub(crate) inner: axum::routing::MethodRouter<S>,
    pub(crate) declared: Vec<(&'static str, Declaration)>,
}

/// A layer that axum can put around a route.
pub trait RouteLayer:
    Layer<
        Route,
        Service: Service<
            Request,
            Response: IntoResponse + 'static,
            Error = Infallible,
            Future: Send + 'static,
        > + Clone
                     + Send
                     + Sync
                     + 'static,
    > + Clone
    + Send
    + Sync
    + 'static
{
}

impl<L> RouteLayer for L where
    L: Layer<
            Route,
            Service: Service<
                Request,
                Response: IntoResponse + 'static,
                Error = Infallible,
                Future: Send + 'static,
            > + Clone
                         + Send
                         + Sync
                         + 'static,
        > + Clone
        + Send
        + Sync
        + 'static
{
}

impl<S: Clone + Send + Sync + 'static> MethodRouter<S> {
    /// One of PermDock's own routes, which check their callers themselves.
    pub(crate) fn own<T: 'static>(
        method: &'static str,
        access: Access,
        handler: impl axum::handler::Handler<T, S>,
    ) -> Self {
        let inner = match method {
            "GET" => axum::routing::get(handler),
            _ => axum::routing::post(handler),
        };
        Self { inner, declared: vec![(method, access.into())] }
    }

    /// Wraps the handlers so far in a layer.
    pub fn layer(self, layer: impl RouteLayer) -> Self {
        Self { inner: self.inner.layer(layer), ..self }
    }
}

macro_rules! methods {
    ($($name:ident $method:literal,)*) => {$(
        #[doc = concat!("Routes `", $method, "` requests to a declared handler.")]
        pub fn $name<H: Handler<T, S>, T: Declared + 'static, S: Clone + Send + Sync + 'static>(handler: H) -> MethodRouter<S> {
            MethodRouter { inner: Default::default(), declared: Vec::new() }.$name(handler)
        }

        impl<S: Clone + Send + Sync + 'static> MethodRouter<S> {
            #[doc = concat!("Also routes `", $method, "` requests to a declared handler.")]
            #[track_caller]
            pub fn $name<H: Handler<T, S>, T: Declared + 'static>(mut self, handler: H) -> Self {
                self.declared.push(($method, T::DECLARATION));
                Self { inner: self.inner.$name(handler), ..self }
            }
        }
    )*};
}

methods! {
    get "GET",
    post "POST",
    put "PUT",
    patch "PATCH",
    delete "DELETE",
    head "HEAD",
    options "OPTIONS",
}

/// Routes requests of every method to a declared handler.
pub fn any<H: Handler<T, S>, T: Declared + 'static, S: Clone + Send + Sync + 'static>(
    handler: H,
) -> MethodRouter<S> {
    MethodRouter { inner: axum::routing::any(handler), declared: vec![("*", T::DECLARATION)] }
}
