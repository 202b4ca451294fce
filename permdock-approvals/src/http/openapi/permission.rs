//! Reads from a permission's rules how a route that it protects can answer.

use permdock_core::engine::{
    Clause, Demand, Effect, PermissionVisitor, Resource, ResourceVisitor, Rule, features,
    has_input, has_row, tables,
};
use permdock_core::{Permission, Policy};
use utoipa::openapi::path::ParameterIn;
use utoipa::openapi::schema::{Object, Type};

use super::operation::Draft;
use super::paths::Place;
use crate::http::problems::ProblemType;

#[derive(Clone)]
pub(super) struct Terms {
    pub(super) key: &'static str,
    pub(super) scope: &'static str,
    pub(super) description: &'static str,
    /// Whether some anonymous call can be granted.
    pub(super) allows_anonymous: bool,
    /// Whether some anonymous call can be denied.
    denies_anonymous: bool,
    has_row: bool,
    has_input: bool,
    /// Whether the body can be refused as invalid or too large.
    judges_body: bool,
    /// Whether every denial by the rules looks like a missing row.
    is_hidden: bool,
    asks: bool,
    counts: bool,
    can_run_out: bool,
    needs_plan: bool,
    needs_assurance: bool,
}

impl Terms {
    fn of<P: Permission>() -> Self {
        let (has, rules) = (features::<P>(), || tables::<P>().into_iter().flatten());
        let allows = || rules().filter(|rule| rule.effect == Effect::Allow);
        let demands = || allows().flat_map(|rule| rule.to).flat_map(|clause| clause.demands);
        let is_anyone = |to: &Clause| to.anyone && to.roles.is_empty() && to.demands.is_empty();
        let is_open = |rule: &&Rule| rule.approval.is_none() && rule.to.iter().any(is_anyone);
        let always_holds = |rule: &Rule| {
            rule.condition.is_none()
                && rule.validity.is_none()
                && rule.glass.is_none()
                && (rule.fields.is_none() || !has_input::<P>())
        };
        let asks = has.approvals || has.tenant_rules;
        let info = P::Resource::INFO.permissions.iter().find(|info| info.key == P::KEY);
        Self {
            key: P::KEY,
            scope: P::SCOPE,
            description: info.map_or("", |info| info.description),
            allows_anonymous: allows().any(|rule| is_open(&rule)),
            denies_anonymous: asks
                || rules().any(|rule| rule.effect == Effect::Deny)
                || !allows().filter(is_open).any(always_holds),
            has_row: has_row::<P>(),
            has_input: has_input::<P>(),
            judges_body: has_input::<P>(),
            is_hidden: P::Resource::HIDDEN,
            asks,
            counts: has.quotas,
            can_run_out: rules().any(|rule| rule.limit.is_some_and(|limit| !limit.soft)),
            needs_plan: demands().any(|demand| matches!(demand, Demand::Plan(_))),
            needs_assurance: demands().any(|demand| matches!(demand, Demand::Assurance(_))),
        }
    }

    /// The answers of a route that checks both.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            denies_anonymous: self.denies_anonymous || other.denies_anonymous,
            has_row: self.has_row || other.has_row || self.is_hidden || other.is_hidden,
            has_input: self.has_input || other.has_input,
            is_hidden: self.is_hidden && other.is_hidden,
            asks: self.asks || other.asks,
            counts: self.counts || other.counts,
            can_run_out: self.can_run_out || other.can_run_out,
            needs_plan: self.needs_plan || other.needs_plan,
            needs_assurance: self.needs_assurance || other.needs_assurance,
            ..self
        }
    }

    /// Several rows can be too many, or name one twice.
    pub(super) fn of_several(self) -> Self {
        Self { judges_body: true, ..self }
    }

    pub(super) fn describe(&self, draft: &mut Draft<'_>, place: &Place) {
        draft.leave_the_rest_to_the_handler();
        let is_open = !self.is_hidden;
        let refuses_head = place.method == "HEAD" && (self.asks || self.counts);
        let refusals = [
            (ProblemType::Validation, self.judges_body),
            (ProblemType::Unauthenticated, self.denies_anonymous),
            (ProblemType::StepUpRequired, is_open && self.needs_assurance),
            // Whatever the rules say, a caller may lack the scope, and a resume may fail.
            (ProblemType::Denied, is_open || self.asks),
            (ProblemType::NotEntitled, is_open && self.needs_plan),
            (ProblemType::ApprovalRequired, self.asks),
            (ProblemType::Forbidden, refuses_head),
            (ProblemType::NotFound, self.has_row || self.is_hidden),
            // An approval is bound to the body, declared or not.
            (ProblemType::SlowBody, self.judges_body || self.asks),
            (ProblemType::TooLarge, self.judges_body || self.asks),
            (ProblemType::RateLimited, self.asks || self.can_run_out),
            // Authentication can be down for any route.
            (ProblemType::Unavailable, true),
            (ProblemType::LimitUnavailable, self.counts),
        ];
        let possible = refusals.into_iter().filter(|(_, is_possible)| *is_possible);
        draft.refuse(&Vec::from_iter(possible.map(|(problem, _)| problem)));
        if is_open {
            draft.header(403, "WWW-Authenticate", "Names the scope, if that is what is missing.");
        }
        if self.can_run_out {
            draft.header(429, "RateLimit", "What is left of the quota, and when it resets.");
            draft.header(429, "RateLimit-Policy", "The quota and its window.");
        }
        if self.has_input {
            draft.body(None, true);
        }
        if self.asks {
            draft.parameter(
                ParameterIn::Header,
                "PermDock-Approval",
                Object::with_type(Type::String),
                Some("Resumes an approved call: the `token` of its `approval-required` answer."),
            );
        }
    }
}

pub(super) fn all_terms<V: Policy>() -> Vec<Terms> {
    let mut found = Found(Vec::new());
    V::each_resource(&mut found);
    found.0
}

struct Found(Vec<Terms>);

impl<V: Policy> ResourceVisitor<V> for Found {
    fn visit<R: Resource<Policy = V>>(&mut self) {
        R::each_permission(self);
    }
}

impl<R: Resource> PermissionVisitor<R> for Found {
    fn visit<P: Permission<Resource = R, Policy = R::Policy, Row = R::Row>>(&mut self) {
        self.0.push(Terms::of::<P>());
    }
}
