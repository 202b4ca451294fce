//! The link between the app's state and PermDock.

use std::pin::Pin;

use actix_web::web::{Data, ServiceConfig};
use actix_web::{FromRequest, HttpRequest};
use permdock_approvals::http::{misconfigured, rejected_by};
use permdock_approvals::{BoxError, ConfigError, MemoryStore, PermDock};
use permdock_core::{Policy, Subject};

pub(crate) type LocalBoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// Implemented by the app's state: it holds the handle and authenticates requests.
///
/// If an extractor already identifies the caller, [derive it](macro@crate::PermDockState).
#[diagnostic::on_unimplemented(
    message = "the state `{Self}` does not give PermDock its handle and subject",
    note = "keep a `PermDock<All>` in the state, and add `impl PermDockState for {Self}`"
)]
pub trait PermDockState: 'static {
    /// The `All` that `define_permissions!` generated.
    type Policy: Policy;

    /// The handle.
    fn permdock(&self) -> &PermDock<Self::Policy>;

    /// Who is calling. PermDock authenticates nobody: read a token or a session here, or take the
    /// user that your own middleware left in `request.extensions()`.
    ///
    /// Missing or wrong credentials are `Subject::anonymous()`, which is answered with 401. An
    /// error means that authentication is down, and is answered with 503.
    fn subject(
        &self,
        request: &HttpRequest,
    ) -> impl Future<Output = Result<Subject<Self::Policy>, BoxError>>;
}

/// What [`PermDockState::subject`] is given.
pub type Incoming<'a> = &'a HttpRequest;

/// The body of a derived [`PermDockState::subject`].
pub async fn extract_subject<S: PermDockState, Extractor: FromRequest>(
    _state: &S,
    request: &HttpRequest,
    subject: impl FnOnce(Extractor) -> Subject<S::Policy>,
) -> Result<Subject<S::Policy>, BoxError> {
    match Extractor::extract(request).await.map_err(Into::<actix_web::Error>::into) {
        Ok(extracted) => Ok(subject(extracted)),
        // Not `status_code`, which stays 500 for an error that only overrides its response.
        Err(error) => rejected_by::<Extractor, _>(error.error_response().status().as_u16()),
    }
}

/// Lets the handlers of a plain `App` or scope find PermDock: `App::new().configure(install(state))`.
///
/// It also registers `state` as app data. A checked [`Router`](crate::Router) does this itself.
pub fn install<S: PermDockState>(state: Data<S>) -> impl FnOnce(&mut ServiceConfig) {
    move |config| {
        let installed: Installed<S::Policy> = match is_worker()
            && state.permdock().store_as().is_some_and(MemoryStore::was_built_on_this_thread)
        {
            false => Ok(Box::new(state.clone())),
            true => Err(ConfigError::Setting(
                "each worker has built a MemoryStore of its own, so workers would not see each other's approvals; build the store once, before `HttpServer::new`",
            )),
        };
        if let Err(error) = &installed {
            // This logs the mistake at start-up, before the first request gets its 500.
            misconfigured(error.clone());
        }
        config.app_data(state).app_data(installed);
    }
}

fn is_worker() -> bool {
    std::thread::current()
        .name()
        .is_some_and(|name| name.starts_with("actix-server worker") || name.contains("|arbiter:"))
}

/// A handler knows its policy and not the state's type, so the state is stored by policy.
type Installed<V> = Result<Box<dyn AnyState<V>>, ConfigError>;

pub(crate) trait AnyState<V: Policy> {
    fn handle(&self) -> &PermDock<V>;
    fn authenticate<'a>(
        &'a self,
        request: &'a HttpRequest,
    ) -> LocalBoxFuture<'a, Result<Subject<V>, BoxError>>;
}

impl<S: PermDockState> AnyState<S::Policy> for Data<S> {
    fn handle(&self) -> &PermDock<S::Policy> {
        self.permdock()
    }

    fn authenticate<'a>(
        &'a self,
        request: &'a HttpRequest,
    ) -> LocalBoxFuture<'a, Result<Subject<S::Policy>, BoxError>> {
        Box::pin(self.subject(request))
    }
}

#[inline(always)]
pub(crate) fn installed<V: Policy>(request: &HttpRequest) -> Result<&dyn AnyState<V>, ConfigError> {
    match request.app_data::<Installed<V>>() {
        Some(Ok(state)) => Ok(state.as_ref()),
        Some(Err(error)) => Err(error.clone()),
        None => Err(ConfigError::Setting(
            "PermDock is not installed for this policy; add `.configure(permdock_actix::install(state))` to the App",
        )),
    }
}
