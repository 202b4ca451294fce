//! What `#[protect]` asserts of its permission, permit and loader.

use permdock_core::Permission;
use serde::de::DeserializeOwned;

use super::fetch::{Fetch, Provide};
use super::permit::PermitFor;
use crate::error::ConfigError;

/// Compiles if `P` can protect a handler that takes the permit `T`, whatever the app's state.
pub const fn check<P, T: PermitFor<P>, State>() -> usize
where
    P: Permission<Input: DeserializeOwned, Shape: Fetch<P, AnyState, State>>,
{
    0
}

/// `T`, given the result of [`check`]. If that failed, there is no type to report more errors on.
pub type Checked<T, const RESULT: usize> = <[T; RESULT] as IntoIterator>::Item;

/// Stands for a state that is not known yet. It has no values.
pub enum AnyState {}

impl<State: Send + 'static> Provide<State> for AnyState {
    type Held = State;

    fn provide(&self) -> Result<State, ConfigError> {
        match *self {}
    }
}
