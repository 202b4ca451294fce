//! Everything that one decision is about.

use crate::rule::Given;
use crate::shape::Args;
use crate::subject::Subject;
use crate::vocabulary::{GivenOf, Permission, Policy, Resource, Shape};

/// A subject, a permission and as much of its data as is known.
pub struct Call<'a, P: Permission> {
    pub subject: &'a Subject<P::Policy>,
    pub row: Option<&'a P::Row>,
    pub input: Option<&'a P::Input>,
}

impl<P: Permission> Clone for Call<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Permission> Copy for Call<'_, P> {}

impl<'a, P: Permission> Call<'a, P> {
    #[inline(always)]
    pub fn new(subject: &'a Subject<P::Policy>, args: Args<'a, P>) -> Self {
        let (row, input) = P::Shape::split(args);
        Self { subject, row, input: Some(input) }
    }

    /// What the code of the permission's own rules may read.
    #[inline(always)]
    pub(crate) fn given(&self) -> GivenOf<'a, P> {
        Given { row: self.row, input: self.input, principal: self.subject.principal() }
    }

    /// What the code of the resource's wildcard may read.
    #[inline(always)]
    pub(crate) fn given_to_resource(&self) -> GivenOf<'a, P::Resource> {
        Given { row: self.row, input: None, principal: self.subject.principal() }
    }

    /// What the code of `All` may read.
    #[inline(always)]
    pub(crate) fn given_to_all(&self) -> GivenOf<'a, P::Policy> {
        Given { row: None, input: None, principal: self.subject.principal() }
    }

    /// Whether the row is one that the subject's own tenant holds, or that no tenant does.
    #[inline(always)]
    pub fn row_in_tenant(&self) -> bool {
        if !P::Resource::TENANT_SCOPED {
            return true;
        }
        self.subject.principal().is_some_and(|principal| match self.row {
            Some(row) => P::Resource::in_tenant(row, principal),
            None => P::Policy::names(principal).tenant.is_some(),
        })
    }

    /// Whether the call stays inside the subject's active tenant.
    #[inline(always)]
    pub(crate) fn in_tenant(&self) -> bool {
        let input_in_tenant = match (self.input, self.subject.principal()) {
            (Some(input), Some(principal)) if P::INPUT_SCOPED => {
                P::input_in_tenant(input, principal)
            }
            _ => true,
        };
        self.row_in_tenant() && input_in_tenant
    }
}
