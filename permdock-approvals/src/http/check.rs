//! What `#[protect]` asserts of its permission, permit and loader.

use std::marker::PhantomData;

use permdock_core::Permission;
use serde::de::DeserializeOwned;

use super::permit::{AnyPermit, PermitFor};
use crate::error::ConfigError;
use crate::flow::{Fetch, MAX_CHECKS, Provide};

/// Compiles if `P` can protect a handler that takes the permit `T`, whatever the app's state.
pub const fn check<P, T: PermitFor<P>, State>() -> usize
where
    P: Permission<Input: DeserializeOwned, Shape: Fetch<P, AnyState, State>>,
{
    0
}

/// Compiles if a bulk action may have this many rows.
pub const fn check_most(rows: usize) {
    assert!(
        0 < rows && rows <= MAX_CHECKS,
        "a bulk action checks from 1 to 1,000 rows; state a number in that range"
    );
}

/// `T`, given the result of [`check`]. If that failed, there is no type to report more errors on.
pub type Checked<T, const RESULT: usize> = <[T; RESULT] as IntoIterator>::Item;

/// Stands for a state that is not known yet. It has no values.
pub enum AnyState {}

impl<State: Send + Sync + 'static> Provide<State> for AnyState {
    type Held = State;

    fn provide(&self) -> Result<State, ConfigError> {
        match *self {}
    }
}

/// One of a handler's parameters, whose type `T` was not spelt as a permit for `P`.
///
/// The macro knows a permit by its name, so it would take an alias of one for an ordinary extractor.
/// `is_no_permit` resolves to the inherent method for such an alias, and that never compiles.
pub struct Parameter<P, T>(PhantomData<(P, T)>);

impl<P, T> Parameter<P, T> {
    /// Infers `T` from the parameter's value.
    #[inline(always)]
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }
}

impl<P: Permission, T: AnyPermit<Permission = P>> Parameter<P, T> {
    /// Fails to compile, with the message of `SpeltOut`.
    pub fn is_no_permit(self)
    where
        T: SpeltOut,
    {
    }
}

/// The `is_no_permit` of every other type.
pub trait NotAPermit: Sized {
    /// Does nothing.
    #[inline(always)]
    #[allow(clippy::wrong_self_convention, reason = "it must tie with the inherent method")]
    fn is_no_permit(self) {}
}

impl<P, T> NotAPermit for Parameter<P, T> {}

/// Nothing implements this.
#[diagnostic::on_unimplemented(
    message = "`#[protect]` cannot see the permit behind this alias",
    label = "write the type out, as `Permit<…>` or `Unspent<…>`"
)]
pub trait SpeltOut {}
