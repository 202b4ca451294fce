//! What `contains` may be called on, with a column as its argument.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use super::type_probe::{Of, infer};

pub enum Parts<'a, T: ?Sized> {
    List(Vec<&'a T>),
    Range(Bound<&'a T>, Bound<&'a T>),
    Text(&'a T),
}

/// The forms of [`Parts`], as types.
pub mod form {
    pub struct List;
    pub struct Range;
    pub struct Text;
    pub struct Unknown;
}

pub trait Container {
    type Item: ?Sized;
    type Form;
    fn parts(&self) -> Parts<'_, Self::Item>;
}

macro_rules! containers {
    ($form:ty, $item:ty, |$value:ident| $parts:expr, $([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> Container for $ty {
            type Item = $item;
            type Form = $form;

            fn parts(&self) -> Parts<'_, $item> {
                let $value = self;
                $parts
            }
        }
    )*};
}

containers!(form::List, T, |list| Parts::List(list.iter().collect()),
    [T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] VecDeque<T>, [T] BTreeSet<T>, [T, S] HashSet<T, S>);
containers!(form::Range, T, |range| Parts::Range(range.start_bound(), range.end_bound()),
    [T] Range<T>, [T] RangeInclusive<T>, [T] RangeFrom<T>, [T] RangeTo<T>, [T] RangeToInclusive<T>);
containers!(form::Text, str, |text| Parts::Text(text), [] str, [] String);
containers!(C::Form, C::Item, |pointer| C::parts(pointer),
    [C: Container + ?Sized] &C, [C: Container + ?Sized] Box<C>, [C: Container + ?Sized] Rc<C>,
    [C: Container + ?Sized] Arc<C>, [C: Container] LazyLock<C>);

/// An opened container.
pub struct Contents<'a, T: ?Sized, F>(pub(crate) Parts<'a, T>, PhantomData<F>);

impl<T: ?Sized, F> Contents<'_, T, F> {
    pub fn item(&self) -> Of<T> {
        infer()
    }
}

impl<C: Container + ?Sized> Of<C> {
    pub fn open<'a>(&self, container: &'a C) -> Contents<'a, C::Item, C::Form> {
        Contents(container.parts(), PhantomData)
    }
}

impl<C: ?Sized> Of<C, 1> {
    pub fn open<'a>(&self, _: &'a C) -> Contents<'a, (), form::Unknown> {
        Contents(Parts::List(Vec::new()), PhantomData)
    }
}
