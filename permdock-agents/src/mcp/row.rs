//! Hands a row's loader its part of the server.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::sync::Arc;

use permdock_approvals::ConfigError;
use permdock_approvals::flow::Provide;

use super::server::HasState;

/// The server, as the source of the state that loaders take.
pub struct Served<S>(pub(super) Arc<S>);

/// The server, seen as the `State` that it hands out.
pub struct Part<S, State>(Arc<S>, PhantomData<fn(State)>);

impl<S: HasState<State>, State> Borrow<State> for Part<S, State> {
    fn borrow(&self) -> &State {
        S::state(&self.0)
    }
}

impl<S: HasState<State> + Send + Sync + 'static, State: 'static> Provide<State> for Served<S> {
    type Held = Part<S, State>;

    fn provide(&self) -> Result<Self::Held, ConfigError> {
        Ok(Part(Arc::clone(&self.0), PhantomData))
    }
}
