//! The checked router.

use std::convert::Infallible;

use axum::extract::Request;
use axum::response::IntoResponse;
use permdock_approvals::http::Manifest;
use permdock_approvals::{Access, ConfigError, Route};
use tower::Service;

use crate::declared::{Declared, DeclaredService, Handler};
use crate::routing::{MethodRouter, RouteLayer};
use crate::slash::drop_slash;

/// An `axum::Router` that accepts only handlers and services that say who may call them, so a
/// forgotten check does not compile.
///
/// Its methods are axum's. [`with_state`](Self::with_state) turns it into a plain router; whatever
/// is added to that one is not checked.
#[derive(Clone, Debug)]
#[must_use]
pub struct Router<S = ()> {
    inner: axum::Router<S>,
    manifest: Manifest,
    #[cfg(feature = "utoipa")]
    pub(crate) document: crate::documented::Document,
}

/// What [`Router::route`] takes.
#[diagnostic::on_unimplemented(
    message = "these handlers were not checked for `#[protect]` or `#[public]`",
    label = "this is not from `permdock_axum::routing`",
    note = "import `get`, `post` and the rest from `permdock_axum::routing` instead of `axum::routing`"
)]
pub trait CheckedMethods<S> {
    /// The handlers.
    fn checked(self) -> MethodRouter<S>;
}

#[diagnostic::do_not_recommend]
impl<S> CheckedMethods<S> for MethodRouter<S> {
    fn checked(self) -> Self {
        self
    }
}

/// What [`Router::nest`] and [`Router::merge`] take.
#[diagnostic::on_unimplemented(
    message = "this router's handlers were not checked for `#[protect]` or `#[public]`",
    label = "this is not a `permdock_axum::Router`",
    note = "build it with `permdock_axum::Router`, or add it after `.with_state(…)` to leave it unchecked"
)]
pub trait CheckedRouter<S> {
    /// The router.
    fn checked(self) -> Router<S>;
}

#[diagnostic::do_not_recommend]
impl<S> CheckedRouter<S> for Router<S> {
    fn checked(self) -> Self {
        self
    }
}

impl<S: Clone + Send + Sync + 'static> Default for Router<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Clone + Send + Sync + 'static> Router<S> {
    /// A router without routes.
    pub fn new() -> Self {
        Self {
            inner: axum::Router::new(),
            manifest: Manifest::default(),
            #[cfg(feature = "utoipa")]
            document: Default::default(),
        }
    }

    /// Adds the handlers of a path, built with [`routing`](crate::routing).
    #[track_caller]
    pub fn route(mut self, path: &str, handlers: impl CheckedMethods<S>) -> Self {
        let MethodRouter { inner, declared } = handlers.checked();
        for (method, declaration) in declared {
            self.manifest.add(method, path, declaration);
        }
        Self { inner: self.inner.route(path, inner), ..self }
    }

    /// Adds another checked router under a prefix.
    #[track_caller]
    pub fn nest(mut self, prefix: &str, router: impl CheckedRouter<S>) -> Self {
        let router = router.checked();
        let is_inbox = |route: &Route| route.path == "/" && route.access == Access::Approvals;
        // axum matches only the prefix as it is written, and people type it either way.
        if !prefix.ends_with('/') && router.manifest.routes().iter().any(is_inbox) {
            self.inner = self.inner.route(&format!("{prefix}/"), axum::routing::get(drop_slash));
        }
        #[cfg(feature = "utoipa")]
        self.document.nest(prefix, router.document);
        self.manifest.nest(prefix, router.manifest);
        Self { inner: self.inner.nest(prefix, router.inner), ..self }
    }

    /// Adds the routes of another checked router.
    #[track_caller]
    pub fn merge(mut self, router: impl CheckedRouter<S>) -> Self {
        let router = router.checked();
        #[cfg(feature = "utoipa")]
        self.document.nest("", router.document);
        self.manifest.nest("", router.manifest);
        Self { inner: self.inner.merge(router.inner), ..self }
    }

    /// Answers the requests that match no route.
    #[track_caller]
    pub fn fallback<H: Handler<T, S>, T: Declared + 'static>(mut self, handler: H) -> Self {
        self.manifest.add_catch_all("", T::DECLARATION);
        Self { inner: self.inner.fallback(handler), ..self }
    }

    /// Routes a path to a protected or [public](crate::PublicService) service.
    #[track_caller]
    pub fn route_service<T: DeclaredService + RouteService>(
        mut self,
        path: &str,
        service: T,
    ) -> Self {
        self.manifest.add("*", path, T::DECLARATION);
        Self { inner: self.inner.route_service(path, service), ..self }
    }

    /// Routes everything under a prefix to a protected or public service.
    #[track_caller]
    pub fn nest_service<T: DeclaredService + RouteService>(
        mut self,
        prefix: &str,
        service: T,
    ) -> Self {
        self.manifest.add_catch_all(prefix, T::DECLARATION);
        Self { inner: self.inner.nest_service(prefix, service), ..self }
    }

    /// Routes the requests that match nothing else to a protected or public service.
    pub fn fallback_service<T: DeclaredService + RouteService>(mut self, service: T) -> Self {
        self.manifest.add_catch_all("", T::DECLARATION);
        Self { inner: self.inner.fallback_service(service), ..self }
    }

    /// Wraps the routes so far, and the fallback, in a layer.
    pub fn layer(self, layer: impl RouteLayer) -> Self {
        Self { inner: self.inner.layer(layer), ..self }
    }

    /// Wraps the routes so far in a layer that runs only when one of them matches.
    #[track_caller]
    pub fn route_layer(self, layer: impl RouteLayer) -> Self {
        Self { inner: self.inner.route_layer(layer), ..self }
    }

    /// Every route so far, with its method, whole path and permission.
    pub fn manifest(&self) -> &[Route] {
        self.manifest.routes()
    }

    /// Finishes the router. Fails if a route lacks a parameter that one of its rows is found by.
    pub fn with_state<Outer>(self, state: S) -> Result<axum::Router<Outer>, ConfigError> {
        self.manifest.check()?;
        Ok(self.inner.with_state(state))
    }
}

/// For nesting in a plain router that has yet to get its state, as in
/// `.nest("/approvals", approval_routes().into())`. A missing parameter is then a 500 at run time.
impl<S> From<Router<S>> for axum::Router<S> {
    fn from(router: Router<S>) -> Self {
        router.inner
    }
}

/// A service that axum can route to.
pub trait RouteService:
    Service<Request, Response: IntoResponse, Error = Infallible, Future: Send + 'static>
    + Clone
    + Send
    + Sync
    + 'static
{
}

impl<T> RouteService for T where
    T: Service<Request, Response: IntoResponse, Error = Infallible, Future: Send + 'static>
        + Clone
        + Send
        + Sync
        + 'static
{
}
