//! Gives closures their types in rust-analyzer's copy of a policy.

use super::checks::grants::HasFields;
use crate::table::shape::{OnCollection, OnCollectionWithInput, OnRow, OnRowWithInput};
use crate::table::vocabulary::{Policy, PrincipalOf, Target};

/// The type of a condition's first parameter. It is `()` where there is no data, so that completion
/// still works.
pub trait First<Row, Input> {
    type Data;
}

macro_rules! first {
    ($($shape:ty => $data:ty),*) => {$(
        impl<Row, Input> First<Row, Input> for $shape {
            type Data = $data;
        }
    )*};
}

first!(OnRow => Row, OnRowWithInput => Row, OnCollection => (), OnCollectionWithInput => Input);

pub trait Hinted: Target {
    type Data;
}

impl<T: Target> Hinted for T
where
    T::Shape: First<T::Row, T::Input>,
{
    type Data = <T::Shape as First<T::Row, T::Input>>::Data;
}

pub fn hint_data<T: Hinted>(_: T, _: impl Fn(&T::Data) -> bool) {}

pub fn hint_ids<T: Hinted, Ids>(_: T, _: impl Fn(&T::Data) -> Ids) {}

pub fn hint_data_user<T: Hinted>(_: T, _: impl Fn(&T::Data, &PrincipalOf<T>) -> bool) {}

pub fn hint_data_user_input<T: Hinted>(
    _: T,
    _: impl Fn(&T::Data, &PrincipalOf<T>, &T::Input) -> bool,
) {
}

pub fn hint_all<T: Hinted>(
    _: T,
    _: impl Fn(&T::Data, &PrincipalOf<T>, &T::Input, &<T::Policy as Policy>::Context) -> bool,
) {
}

pub fn hint_fields<T: Target<Shape: HasFields<T>>>(
    _: T,
    _: impl Fn(&<T::Shape as HasFields<T>>::Owner),
) {
}

#[doc(hidden)]
#[macro_export]
macro_rules! __as_written {
    ($($statements:tt)*) => { { $($statements)* } };
}

pub use __as_written as as_written;
