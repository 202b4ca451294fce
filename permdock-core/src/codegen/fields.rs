//! Reads the app's own fields, whose types need no trait of ours.
//!
//! Method lookup prefers an inherent method to a trait's, which picks the right reading for the
//! field's concrete type.

use std::fmt::Display;

/// A field that may or may not be an `Option`.
pub struct Field<'a, T>(pub &'a T);

impl<'a, T> Field<'a, Option<T>> {
    #[inline(always)]
    pub fn present(self) -> Option<&'a T> {
        self.0.as_ref()
    }
}

impl<'a, T> Field<'a, T> {
    #[inline(always)]
    pub fn name(self) -> &'a dyn Display
    where
        T: Name,
    {
        self.0.name()
    }
}

pub trait AlwaysPresent<'a, T> {
    fn present(self) -> Option<&'a T>;
}

impl<'a, T> AlwaysPresent<'a, T> for Field<'a, T> {
    #[inline(always)]
    fn present(self) -> Option<&'a T> {
        Some(self.0)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written as text",
    label = "an id, tenant, team, issuer, version or link must implement `Display`"
)]
pub trait Name {
    fn name(&self) -> &dyn Display;
}

#[diagnostic::do_not_recommend]
impl<T: Display> Name for T {
    #[inline(always)]
    fn name(&self) -> &dyn Display {
        self
    }
}

#[inline(always)]
pub fn optional_name<T: Name>(field: Option<&T>) -> Option<&dyn Display> {
    field.map(T::name)
}

#[diagnostic::on_unimplemented(
    message = "a tenant of type `{Self}` cannot be compared with the principal's, of type `{Principal}`",
    label = "give this field the type of the principal's tenant"
)]
pub trait Tenant<Principal> {
    fn is(&self, principal: &Principal) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T: PartialEq<Principal>, Principal> Tenant<Principal> for T {
    #[inline(always)]
    fn is(&self, principal: &Principal) -> bool {
        self == principal
    }
}

/// Whether both have a tenant and it is the same. Two missing tenants do not match.
#[inline(always)]
pub fn same_tenant<T: Tenant<U>, U>(own: Option<&T>, principal: Option<&U>) -> bool {
    own.zip(principal).is_some_and(|(own, principal)| own.is(principal))
}

#[diagnostic::on_unimplemented(
    message = "a field of type `{Self}` cannot be compared with the principal's id, of type `{Id}`",
    label = "a relation's field holds a principal's id, or an `Option` of one"
)]
pub trait HoldsId<Id> {
    fn is_id(&self, id: &Id) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T: PartialEq<Id>, Id> HoldsId<Id> for T {
    #[inline(always)]
    fn is_id(&self, id: &Id) -> bool {
        self == id
    }
}

#[inline(always)]
pub fn same_id<T: HoldsId<Id>, Id>(field: Option<&T>, id: &Id) -> bool {
    field.is_some_and(|field| field.is_id(id))
}

/// Lets a `roles` field hold a single role, where collections have their own `iter`.
pub trait SingleRole {
    #[inline(always)]
    fn iter(&self) -> std::iter::Once<&Self> {
        std::iter::once(self)
    }
}

impl SingleRole for String {}
impl SingleRole for &str {}
