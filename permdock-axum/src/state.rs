//! The link between the app's state and PermDock.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use permdock_approvals::http::rejected_by;
use permdock_approvals::{BoxError, PermDock};
use permdock_core::{Policy, Subject};

/// Implemented by the router's state: it holds the handle and authenticates requests.
///
/// If an extractor already identifies the caller, [derive it](macro@crate::PermDockState).
#[diagnostic::on_unimplemented(
    message = "the router's state, `{Self}`, does not give PermDock its handle and subject",
    note = "keep a `PermDock<All>` in the state, and add `impl PermDockState for {Self}`"
)]
pub trait PermDockState: Send + Sync + 'static {
    /// The `All` that `define_permissions!` generated.
    type Policy: Policy<Principal: Send + Sync>;

    /// The handle.
    fn permdock(&self) -> &PermDock<Self::Policy>;

    /// Who is calling. PermDock authenticates nobody: read a token or a session here, or take the
    /// user that your own middleware left in `request.extensions`.
    ///
    /// Missing or wrong credentials are `Subject::anonymous()`, which is answered with 401. An
    /// error means that authentication is down, and is answered with 503.
    fn subject(
        &self,
        request: &mut Parts,
    ) -> impl Future<Output = Result<Subject<Self::Policy>, BoxError>> + Send;
}

#[diagnostic::do_not_recommend]
impl<S: PermDockState> PermDockState for Arc<S> {
    type Policy = S::Policy;

    fn permdock(&self) -> &PermDock<S::Policy> {
        S::permdock(self)
    }

    fn subject(
        &self,
        request: &mut Parts,
    ) -> impl Future<Output = Result<Subject<S::Policy>, BoxError>> + Send {
        S::subject(self, request)
    }
}

/// What [`PermDockState::subject`] is given.
pub type Incoming<'a> = &'a mut Parts;

/// The body of a derived [`PermDockState::subject`].
pub async fn extract_subject<S: PermDockState, Extractor: FromRequestParts<S>>(
    state: &S,
    request: &mut Parts,
    subject: impl FnOnce(Extractor) -> Subject<S::Policy>,
) -> Result<Subject<S::Policy>, BoxError> {
    match Extractor::from_request_parts(request, state).await {
        Ok(extracted) => Ok(subject(extracted)),
        Err(rejection) => rejected_by::<Extractor, _>(rejection.into_response().status().as_u16()),
    }
}
