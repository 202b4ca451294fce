//! What the code of a rule calls to reach its parameters.

use crate::canonical::Bindable;
use crate::rule::{Given, Missing, Values};
use crate::shape::{HasData, HasInput};
use crate::vocabulary::{GivenOf, Target};

// With the result's type as a parameter, an unmet bound is reported once and not at each use.

#[inline(always)]
pub fn data<'a, T: Target<Shape: HasData<T, Data = D>>, D>(
    given: &GivenOf<'a, T>,
) -> Result<&'a D, Missing> {
    T::Shape::data(given)
}

#[inline(always)]
pub fn input<'a, T: Target<Shape: HasInput<T, Input = I>>, I>(
    given: &GivenOf<'a, T>,
) -> Result<&'a I, Missing> {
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
