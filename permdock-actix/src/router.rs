//! The checked router.

use std::sync::Arc;

use actix_web::dev::HttpServiceFactory;
use actix_web::web::{self, Data, ServiceConfig};
use actix_web::{FromRequest, Handler, Responder, Scope};
use permdock_approvals::http::Manifest;
use permdock_approvals::{Access, ConfigError, Route};
use permdock_core::Permission;

use crate::declared::{Declared, DeclaredService};
use crate::middleware::Protect;
use crate::routing::MethodRouter;
use crate::state::{PermDockState, install};
use crate::table::{Registration, Table};

type ScopeRegistration = Box<dyn Fn(Scope, &mut ServiceConfig) + Send + Sync>;

/// Routes that accept only handlers and services that say who may call them, so a forgotten check
/// does not compile.
///
/// Build it once, before `HttpServer::new`. Paths without parameters are matched first, anything
/// under a nested prefix before what is nested there, and the rest in the order that they were
/// added. What is added to the `App` beside it is not checked.
#[derive(Clone, Default)]
#[must_use]
pub struct Router {
    table: Table,
    manifest: Manifest,
}

/// What [`Router::route`] takes.
#[diagnostic::on_unimplemented(
    message = "these handlers were not checked for `#[protect]` or `#[public]`",
    label = "this is not from `permdock_actix::routing`",
    note = "write `permdock_actix::routing::get(handler)` instead of `web::get().to(handler)`"
)]
pub trait CheckedMethods {
    /// The handlers.
    fn checked(self) -> MethodRouter;
}

#[diagnostic::do_not_recommend]
impl CheckedMethods for MethodRouter {
    fn checked(self) -> Self {
        self
    }
}

/// What [`Router::merge`] takes.
#[diagnostic::on_unimplemented(
    message = "this router's handlers were not checked for `#[protect]` or `#[public]`",
    label = "this is not a `permdock_actix::Router`",
    note = "build it with `permdock_actix::Router`, or add it to the `App` to leave it unchecked"
)]
pub trait CheckedRouter {
    /// The router.
    fn checked(self) -> Router;
}

#[diagnostic::do_not_recommend]
impl CheckedRouter for Router {
    fn checked(self) -> Self {
        self
    }
}

/// What [`Router::nest`] takes.
#[diagnostic::on_unimplemented(
    message = "this scope's handlers were not checked for `#[protect]` or `#[public]`",
    label = "this is not a `permdock_actix::Router`",
    note = "build it with `permdock_actix::Router`, or add it to the `App` to leave it unchecked"
)]
pub trait CheckedScope {
    /// The router, with its middleware.
    fn checked(self) -> Wrapped;
}

#[diagnostic::do_not_recommend]
impl CheckedScope for Router {
    fn checked(self) -> Wrapped {
        self.wrap(|scope| scope)
    }
}

#[diagnostic::do_not_recommend]
impl CheckedScope for Wrapped {
    fn checked(self) -> Self {
        self
    }
}

/// A [`Router`] with middleware, ready to be nested.
#[must_use]
pub struct Wrapped {
    router: Router,
    register: ScopeRegistration,
}

impl Router {
    /// A router without routes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the handlers of a path, built with [`routing`](crate::routing).
    pub fn route(mut self, path: &str, handlers: impl CheckedMethods) -> Self {
        let MethodRouter(endpoints) = handlers.checked();
        for endpoint in &endpoints {
            self.manifest.add(endpoint.method, path, endpoint.declaration);
        }
        self.table.add_resource(path, endpoints);
        self
    }

    /// Adds a handler that has a route attribute, such as `#[get("/payouts")]`.
    pub fn service<T: DeclaredService>(mut self, _handler: T) -> Self {
        for (method, path) in T::ROUTES {
            self.manifest.add(method, path, T::DECLARATION);
        }
        let path = T::ROUTES.first().map_or("", |(_, path)| path);
        self.table.add_service(path, Arc::new(|config| _ = config.service(T::SERVICE)));
        self
    }

    /// Adds another checked router, as a scope.
    pub fn nest(mut self, prefix: &str, router: impl CheckedScope) -> Self {
        let Wrapped { router: Self { table, manifest }, register } = router.checked();
        self.manifest.nest(prefix, manifest);
        self.table.inherit_clash(&table);
        self.table.add_scope(prefix, move |scope, config| {
            register(scope.configure(|config| table.configure(config)), config)
        });
        self
    }

    /// Gives this router's scope its middleware, guards or data, once it is nested:
    /// `.nest("/admin", admin.wrap(|scope| scope.wrap(Logger::default())))`.
    ///
    /// Routes that the closure adds to the scope are not checked. Each worker calls it once.
    pub fn wrap<T: HttpServiceFactory + 'static>(
        self,
        wrap: impl Fn(Scope) -> T + Send + Sync + 'static,
    ) -> Wrapped {
        Wrapped {
            router: self,
            register: Box::new(move |scope, config| _ = config.service(wrap(scope))),
        }
    }

    /// Adds the routes of another checked router.
    pub fn merge(mut self, router: impl CheckedRouter) -> Self {
        let router = router.checked();
        self.manifest.nest("", router.manifest);
        self.table.merge(router.table);
        self
    }

    /// Answers the requests that match no route.
    pub fn fallback<F, Args, State>(mut self, handler: F) -> Self
    where
        F: Handler<Args, Output: Responder + 'static> + Send + Sync,
        Args: Declared<State> + FromRequest + 'static,
    {
        self.manifest.add_catch_all("", Args::DECLARATION);
        self.table.set_fallback(Arc::new(move |config| {
            _ = config.default_service(web::to(handler.clone()))
        }));
        self
    }

    /// Adds any service under a prefix, behind a permission. Each worker calls `service` once.
    pub fn protected_service<P: Permission, T: HttpServiceFactory + 'static>(
        mut self,
        prefix: &str,
        protect: Protect<P>,
        service: impl Fn() -> T + Send + Sync + 'static,
    ) -> Self {
        self.manifest.add_catch_all(prefix, protect.declaration);
        self.table.add_scope(prefix, move |scope, config| {
            _ = config.service(scope.service(service()).wrap(protect.clone()))
        });
        self
    }

    /// Adds any service under a prefix, for anyone to call. Each worker calls `service` once.
    pub fn public_service<T: HttpServiceFactory + 'static>(
        mut self,
        prefix: &str,
        service: impl Fn() -> T + Send + Sync + 'static,
    ) -> Self {
        self.manifest.add_catch_all(prefix, Access::Public.into());
        self.table
            .add_scope(prefix, move |scope, config| _ = config.service(scope.service(service())));
        self
    }

    /// Every route so far, with its method, whole path and permission.
    pub fn manifest(&self) -> &[Route] {
        self.manifest.routes()
    }

    /// For `configure` on a plain scope, in an app that has [installed](crate::install) its state:
    /// `web::scope("/approvals").configure(approval_routes::<All>().config())`. A missing parameter
    /// is then a 500 at run time.
    pub fn config(self) -> impl FnOnce(&mut ServiceConfig) {
        move |config| self.table.configure(config)
    }

    /// Finishes the router. Fails if a route lacks a parameter that one of its rows is found by, or
    /// if two things are nested at one prefix.
    pub fn with_state<S: PermDockState + Send + Sync>(
        self,
        state: Data<S>,
    ) -> Result<Routes, ConfigError> {
        self.manifest.check()?;
        self.table.check()?;
        Ok(Routes(Arc::new(move |config| {
            install(state.clone())(config);
            self.table.configure(config);
        })))
    }
}

/// A finished [`Router`]. Clone it into the closure of `HttpServer::new`.
#[derive(Clone)]
pub struct Routes(Registration);

impl Routes {
    /// For `App::configure`. It adds the routes, and the state as app data.
    pub fn config(&self) -> impl FnOnce(&mut ServiceConfig) {
        |config| self.0(config)
    }
}
