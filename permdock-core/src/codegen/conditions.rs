//! What the code of a rule calls to reach its parameters.

use crate::canonical::Bindable;
use crate::condition::given::{Given, Missing};
use crate::table::rule::Values;
use crate::table::shape::{HasData, HasInput};
use crate::table::vocabulary::{GivenOf, Target};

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

#[diagnostic::on_unimplemented(
    message = "this vocabulary declares no request context",
    label = "a condition's fourth parameter is the context",
    note = "add `context: YourType` to `define_permissions!`, and pass it with `Subject::with_context`"
)]
pub trait HasContext {
    type Context: 'static;
}

pub fn context<'a, T: Target<Policy: HasContext<Context = C>>, C: 'static>(
    given: &GivenOf<'a, T>,
) -> Result<&'a C, Missing> {
    let context = given.context.and_then(|slot| slot.as_ref()?.downcast_ref());
    context.ok_or(Missing::Context)
}

/// Keeps a condition's body a closure of its own, so that `return` means what it did.
#[inline(always)]
pub fn holds(condition: impl FnOnce() -> bool) -> bool {
    condition()
}

pub fn show<T: Bindable>(values: Values<'_>, value: &T) {
    values(value);
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an obligation's detail",
    label = "a detail must implement `serde::Serialize`"
)]
pub trait Detail {
    fn hand_to(&self, values: Values<'_>);
}

#[diagnostic::do_not_recommend]
impl<T: serde::Serialize> Detail for T {
    fn hand_to(&self, values: Values<'_>) {
        values(self);
    }
}

pub fn detail(values: Values<'_>, detail: impl Detail) {
    detail.hand_to(values);
}
