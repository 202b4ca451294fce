//! How a vocabulary finds the rules of its targets, with no registration step.

use std::marker::PhantomData;

use crate::table::rule::Rule;
#[cfg(feature = "sea-query")]
use crate::table::vocabulary::TreeOf;
use crate::table::vocabulary::{CodeOf, Target};

/// Implemented by `#[policy]` for each permission that it names. The trait's name is the message
/// that the compiler prints when two functions name the same one.
pub trait OwnedByOnlyOnePolicyFunction {
    /// `Self`, by way of [`CheckedTarget`].
    type Checked: Target;
    const OWN_RULES: &'static [Rule];
    const OWN_CODE: &'static [CodeOf<Self::Checked>];
    /// Apart from the code, so that only a filter pays for generating these. Empty if no rule reads
    /// the row.
    #[cfg(feature = "sea-query")]
    const OWN_TREES: &'static [TreeOf<Self::Checked>] = &[];
}

/// `T`, provided that [`is_target`] compiles for it. If not, this type is an error, and the
/// compiler reports none of its uses.
pub type CheckedTarget<T, const IS_TARGET: bool> = <T as Passes<IS_TARGET>>::Type;

pub trait Passes<const CHECK: bool> {
    type Type;
}

impl<T> Passes<true> for T {
    type Type = T;
}

pub const fn is_target<T: Target>() -> bool {
    true
}

/// Has the rules of `T` as inherent constants if a policy owns it, else those of [`Unowned`].
pub struct Lookup<T>(PhantomData<T>);

impl<T: Target + OwnedByOnlyOnePolicyFunction<Checked = T>> Lookup<T> {
    pub const FOUND_RULES: &'static [Rule] = T::OWN_RULES;
    pub const FOUND_CODE: &'static [CodeOf<T>] = T::OWN_CODE;
    #[cfg(feature = "sea-query")]
    pub const FOUND_TREES: &'static [TreeOf<T>] = T::OWN_TREES;
}

pub trait Unowned<T: Target> {
    const FOUND_RULES: &'static [Rule] = &[];
    const FOUND_CODE: &'static [CodeOf<T>] = &[];
    #[cfg(feature = "sea-query")]
    const FOUND_TREES: &'static [TreeOf<T>] = &[];
}

impl<T: Target> Unowned<T> for Lookup<T> {}

/// Shares a rule between targets. Role positions only mean something within one vocabulary.
pub const fn shared<First: Target, T: Target<Policy = First::Policy>>(rule: Rule) -> Rule {
    rule
}

/// Links a generated public type to one of the app's types, which may be private.
///
/// Naming a private type as an associated type is an error, but inferring it from a bound on
/// [`Itself`] is not.
pub trait Carries {
    type Type;
}

pub trait Itself {
    type Type;
}

impl<T> Itself for T {
    type Type = T;
}
