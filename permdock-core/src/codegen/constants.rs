//! Binds the value of a const that a condition names, when it is plain data.
//!
//! Anything else (a lock, an atomic, a lazy static) could change while the policy stays the same.

use serde::Serialize;

use crate::canonical::{Bindable, Unbindable};
use crate::table::rule::Values;

pub trait Plain: Serialize {}

macro_rules! plain {
    ($($plain:ty),*) => { $(impl Plain for $plain {})* };
}

plain!(bool, char, str, f32, f64, std::time::Duration);
plain!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

impl<T: Plain + ?Sized> Plain for &T {}
impl<T: Plain> Plain for Option<T> {}
impl<T: Plain> Plain for [T] {}
impl<T: Plain, const N: usize> Plain for [T; N] where Self: Serialize {}

/// A const's value, and its path.
pub struct Constant<'a, T>(pub &'a T, pub &'static str);

impl<T: Plain> Constant<'_, T> {
    pub fn bind(self, values: Values<'_>) {
        values(&self);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Plain> Bindable for Constant<'_, T> {
    fn write_canonical(&self, out: &mut Vec<u8>) -> Result<(), Unbindable> {
        self.0.write_canonical(out)
    }

    fn name(&self) -> &str {
        self.1
    }
}

pub trait NotPlain: Sized {
    fn bind(self, _: Values<'_>) {}
}

impl<T> NotPlain for Constant<'_, T> {}
