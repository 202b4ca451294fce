//! Handlers that bring their own path and OpenAPI operation, through utoipa-axum.

use permdock_approvals::http::Manifest;
use permdock_approvals::{ConfigError, document_routes};
use permdock_core::Policy;
use utoipa::openapi::path::{PathItem, Paths};
use utoipa::openapi::{OpenApi, RefOr, Schema};

use crate::declared::{Declared, Handler};
use crate::router::Router;
use crate::routing::MethodRouter;

/// utoipa-axum's `routes!`, for the checked [`Router::routes`]. Each handler has `#[utoipa::path]`,
/// and does not compile here unless it also says who may call it.
///
/// Your crate needs `utoipa`, `utoipa-axum` and `axum` among its dependencies.
#[macro_export]
macro_rules! routes {
    ($($handler:path),+ $(,)?) => {
        [$($crate::__private::Documented::new(::utoipa_axum::routes!($handler), $handler)),+]
    };
}

type Schemas = Vec<(String, RefOr<Schema>)>;

/// One handler of [`routes!`].
pub struct Documented<S> {
    handlers: MethodRouter<S>,
    paths: Paths,
    schemas: Schemas,
}

impl<S> Documented<S> {
    /// Joins what utoipa-axum has made of a handler with what its type declares.
    pub fn new<H: Handler<T, S>, T: Declared>(
        (schemas, paths, inner): (Schemas, Paths, axum::routing::MethodRouter<S>),
        _handler: H,
    ) -> Self {
        let methods = paths.paths.values().flat_map(methods);
        let declared = methods.map(|method| (method, T::DECLARATION)).collect();
        Self { handlers: MethodRouter { inner, declared }, paths, schemas }
    }
}

fn methods(item: &PathItem) -> impl Iterator<Item = &'static str> {
    let PathItem { get, post, put, patch, delete, head, options, trace, .. } = item;
    let names = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"];
    let operations = [get, post, put, patch, delete, head, options, trace];
    names
        .into_iter()
        .zip(operations)
        .filter_map(|(name, operation)| operation.as_ref().and(Some(name)))
}

/// The operations and schemas of a router's documented handlers.
#[derive(Clone, Default)]
pub(crate) struct Document(OpenApi);

impl Document {
    pub(crate) fn nest(&mut self, prefix: &str, Self(mut nested): Self) {
        let paths = std::mem::take(&mut nested.paths.paths).into_iter();
        nested.paths.paths.extend(paths.map(|(path, item)| (Manifest::join(prefix, &path), item)));
        self.0.merge(nested);
    }
}

impl std::fmt::Debug for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.paths.paths.keys()).finish()
    }
}

impl<S: Clone + Send + Sync + 'static> Router<S> {
    /// Adds the handlers of [`routes!`], each at the path and the methods of its `#[utoipa::path]`.
    #[track_caller]
    pub fn routes(mut self, handlers: impl IntoIterator<Item = Documented<S>>) -> Self {
        for Documented { handlers, paths, schemas } in handlers {
            let mut own = OpenApi::default();
            own.components.get_or_insert_default().schemas.extend(schemas);
            for (path, item) in paths.paths {
                let path = if path.is_empty() { "/".to_owned() } else { path };
                self = self.route(&path, handlers.clone());
                own.paths.paths.insert(path, item);
            }
            self.document.nest("", Document(own));
        }
        self
    }

    /// `base` with the operations of those handlers, and with all that [`document_routes`] says of
    /// every route so far.
    pub fn openapi<V: Policy>(&self, mut base: OpenApi) -> Result<OpenApi, ConfigError> {
        base.merge(self.document.0.clone());
        document_routes::<V>(&mut base, self.manifest())?;
        Ok(base)
    }
}
