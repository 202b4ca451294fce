//! One decided check, without its permission's types.

use std::any::Any;

use super::binding::{Arguments, Binding, Deciding};
use super::proposal::Carried;
use super::terms::NamedRow;
use crate::eval::activation::asked;
use crate::eval::evaluation::Evaluation;
use crate::eval::grant::Grant;
use crate::eval::tenant_rules::applicable_rules;
use crate::eval::walk::Outcome;
use crate::subject::membership::Membership;
use crate::table::vocabulary::{Permission, Resource};

/// What was checked, and how it came out.
#[derive(Clone, Debug)]
pub struct Part {
    /// The permission's key.
    pub permission: &'static str,
    /// Its OAuth scope.
    pub scope: &'static str,
    /// Its resource's wire name.
    pub resource: &'static str,
    /// The row's id.
    pub row: Option<String>,
    /// The tenant that the check concerns.
    pub tenant: Option<String>,
    /// The team that the row or the input belongs to.
    pub team: Option<String>,
    /// Granted, denied or in need of approval.
    pub outcome: Outcome,
    /// The terms on which it is granted.
    pub grant: Grant,
    /// The membership that an activation yields, with the reason that was given for it.
    pub elevation: Option<(Membership, String)>,
    /// When it was decided, in Unix seconds, if the time mattered.
    pub now: i64,
}

impl Part {
    pub(super) fn named_row(&self) -> Option<NamedRow> {
        Some(NamedRow { kind: self.resource.to_owned(), id: self.row.clone()? })
    }
}

/// What a request for several rows needs of each evaluation.
pub trait AnyPart {
    /// What was checked, and how it came out.
    fn part(&self) -> Part;
    #[doc(hidden)]
    fn bound(&self, arguments: Arguments<'_>) -> Bound;
    #[doc(hidden)]
    fn carried(&self, arguments: Arguments<'_>) -> Carried;
    #[doc(hidden)]
    fn row(&self) -> Option<&dyn Any>;
    /// What its rules would show of another row of its resource, and whom they would except.
    #[doc(hidden)]
    fn applied_to(&self, row: &dyn Any) -> Option<Applied>;
}

/// A check's binding, with its row's version.
pub struct Bound(pub(super) Binding, pub(super) Option<String>);
/// What a check's rules read of a row.
pub struct Applied(pub(super) Deciding);

impl<P: Permission> AnyPart for Evaluation<'_, P> {
    fn part(&self) -> Part {
        let (call, place) = (self.call, self.call.place());
        let reason = asked(call).map(|asked| asked.activation.justification.clone());
        Part {
            permission: P::KEY,
            scope: P::SCOPE,
            resource: P::RESOURCE,
            row: place.row.map(|(_, id)| id.to_string()),
            tenant: call.concerned_tenant(),
            team: place.team.map(ToString::to_string),
            outcome: self.outcome,
            grant: self.grant.clone(),
            elevation: call.elevated_membership().zip(reason),
            now: call.now(),
        }
    }

    fn bound(&self, arguments: Arguments<'_>) -> Bound {
        let version = self.call.row.and_then(|row| P::Resource::names(row).version);
        Bound(Binding::of(self, arguments), version.map(ToString::to_string))
    }

    fn carried(&self, arguments: Arguments<'_>) -> Carried {
        Carried::of::<P>(self.call.input, arguments)
    }

    fn row(&self) -> Option<&dyn Any> {
        Some(self.call.row?)
    }

    fn applied_to(&self, row: &dyn Any) -> Option<Applied> {
        let has_tenant_rules = applicable_rules(self.call).is_some_and(|rules| !rules.is_empty());
        let mut call = self.call;
        call.row = Some(row.downcast_ref()?);
        Some(Applied(Deciding::of(call, &self.findings, has_tenant_rules)))
    }
}
