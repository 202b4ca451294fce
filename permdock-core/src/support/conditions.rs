//! What the code of a rule calls to reach its parameters.

use crate::canonical::Bindable;
use crate::rule::{Given, Missing, Values};
use crate::shape::{HasData, HasInput};
use crate::vocabulary::{PrincipalOf, Target};

type Data<T> = <<T as Target>::Shape as HasData<T>>::Data;

#[inline(always)]
pub fn data<'a, T: Target<Shape: HasData<T>>, U>(
    given: &Given<'a, T::Row, T::Input, U>,
) -> Result<&'a Data<T>, Missing> {
    T::Shape::data(given)
}

#[inline(always)]
pub fn input<'a, T: Target<Shape: HasInput<T>>, U>(
    given: &Given<'a, T::Row, T::Input, U>,
) -> Result<&'a <T::Shape as HasInput<T>>::Input, Missing> {
    T::Shape::input(given)
}

#[inline(always)]
pub fn principal<'a, R, I, U>(given: &Given<'a, R, I, U>) -> Result<&'a U, Missing> {
    given.principal.ok_or(Missing::Principal)
}

/// Keeps a condition's body a closure of its own, so that `return` means what it did.
#[inline(always)]
pub fn holds(condition: impl FnOnce() -> bool) -> bool {
    condition()
}

pub fn show<T: Bindable>(values: Values<'_>, value: &T) {
    values(value);
}

// The rest only gives closures their types in rust-analyzer's copy of a policy.

pub fn hint_data<T: Target<Shape: HasData<T>>>(_: T, _: impl Fn(&Data<T>) -> bool) {}

pub fn hint_data_user<T: Target<Shape: HasData<T>>>(
    _: T,
    _: impl Fn(&Data<T>, &PrincipalOf<T>) -> bool,
) {
}

pub fn hint_data_user_input<T: Target<Shape: HasData<T>>>(
    _: T,
    _: impl Fn(&Data<T>, &PrincipalOf<T>, &T::Input) -> bool,
) {
}

#[doc(hidden)]
#[macro_export]
macro_rules! __as_written {
    ($($statements:tt)*) => { { $($statements)* } };
}

pub use __as_written as as_written;
