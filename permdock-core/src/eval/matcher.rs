//! Whether one rule matches one call.
//!
//! Role tests are combined with `fold` and `|`, because `any` and `all` would branch on each role.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::call::Call;
use super::facts::{Held, Node, Root};
use crate::condition::given::Missing;
use crate::subject::held_roles::HeldRoles;
use crate::table::roles::RoleSet;
use crate::table::rule::{Clause, Demand, Effect, Glass, RelationRef, Rule};
use crate::table::vocabulary::{CodeOf, GivenOf, Permission, Policy, Resource, Target};

/// What became of one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    Matched,
    /// Matched, and another allow lifted its approval.
    Waived,
    /// A deny that matched, and that breaking the glass lifted.
    Lifted,
    /// The rule is for someone else.
    NotAddressed,
    /// The allow is for this subject, in their own tenant only.
    OtherTenant,
    /// Outside its validity window.
    Inactive,
    GlassIntact,
    WrongPurpose,
    NoReason,
    NoPlan,
    WeakSignIn,
    RelationUnresolved,
    ConditionFalse,
    Missing(Missing),
    Panicked,
}

impl Finding {
    /// What cannot be evaluated fails closed: an allow does not match, a deny or an ask does.
    #[inline(always)]
    pub(crate) fn applies(self, effect: Effect) -> bool {
        match self {
            Self::Matched | Self::Waived => true,
            Self::Missing(_) | Self::Panicked | Self::RelationUnresolved => effect != Effect::Allow,
            _ => false,
        }
    }
}

/// How well a subject meets a demand, from worst to best. So the fit of `all_of` is the minimum,
/// and that of `any_of` the maximum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    NoPlan,
    WeakSignIn,
    Unresolved,
    Unloaded,
    Yes,
}

/// Matches rules against one call. It holds the subject's roles and tenant for that call.
pub(crate) struct Matcher<'a, P: Permission> {
    pub(crate) call: Call<'a, P>,
    pub(crate) roles: <P::Policy as Policy>::RoleSet,
    /// Whether the subject belongs to its active tenant, as far as this call goes.
    pub(crate) member: bool,
    pub(crate) in_tenant: bool,
}

impl<'a, P: Permission> Matcher<'a, P> {
    #[inline(always)]
    pub(crate) fn of(call: Call<'a, P>) -> Self {
        let held = match call.subject.circumstances {
            None => HeldRoles::plain(call.subject),
            Some(_) => held_roles(call),
        };
        Self::holding(call, held, call.row_in_tenant())
    }

    /// For a caller that has worked out the roles and the row's tenant itself, as a SQL filter
    /// must, since it has no row.
    #[inline(always)]
    pub(crate) fn holding(
        call: Call<'a, P>,
        held: HeldRoles<P::Policy>,
        row_in_tenant: bool,
    ) -> Self {
        let HeldRoles { roles, member } = held;
        let in_tenant = row_in_tenant & call.input_in_tenant() & (member | !Call::<P>::CONFINED);
        Self { call, roles, member, in_tenant }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find(&self, rule: &Rule, condition: impl FnOnce() -> ConditionResult) -> Finding {
        let addressed = self.is_addressed(rule);
        if !(addressed & self.is_reached(rule)) {
            return if addressed { Finding::OtherTenant } else { Finding::NotAddressed };
        }
        self.examine(rule, condition)
    }

    /// Whether the subject holds the roles of some clause.
    #[inline(always)]
    pub(crate) fn is_addressed(&self, rule: &Rule) -> bool {
        rule.to.iter().fold(false, |any, clause| any | self.has_roles(clause))
    }

    /// Whether the rule holds in the tenant of the call.
    #[inline(always)]
    pub(crate) fn is_reached(&self, rule: &Rule) -> bool {
        (rule.effect != Effect::Allow)
            | self.in_tenant
            | rule.to.iter().any(|clause| self.crosses_tenants(clause))
    }

    /// Checks the demands, validity and condition of a rule whose roles and tenant already match.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn examine(
        &self,
        rule: &Rule,
        condition: impl FnOnce() -> ConditionResult,
    ) -> Finding {
        let fit = if has_demands(rule) { self.best_fit(rule).0 } else { Fit::Yes };
        self.judge(rule, fit, condition)
    }

    /// The same, given how well the subject fits. The condition is run only if it matters.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn judge(
        &self,
        rule: &Rule,
        fit: Fit,
        condition: impl FnOnce() -> ConditionResult,
    ) -> Finding {
        // An allow goes on, to report a missing plan or a weak sign-in. A deny or an ask simply
        // does not apply to a subject who lacks them.
        if fit == Fit::No || fit < Fit::Unresolved && rule.effect != Effect::Allow {
            return Finding::NotAddressed;
        }
        if let Some(finding) = rule.glass.and_then(|glass| self.intact(glass)) {
            return finding;
        }
        if let Some(validity) = rule.validity {
            let now = self.call.now();
            if validity.from.is_some_and(|from| now < from)
                || validity.until.is_some_and(|until| now >= until)
            {
                return Finding::Inactive;
            }
        }
        match (condition(), fit) {
            (Ok(Ok(false)), _) => Finding::ConditionFalse,
            (Err(_), _) => Finding::Panicked,
            (Ok(Ok(true)), Fit::Yes) => Finding::Matched,
            (Ok(Err(missing)), Fit::Yes) => Finding::Missing(missing),
            (_, Fit::Unloaded) => Finding::Missing(Missing::Relation),
            (_, Fit::Unresolved) => Finding::RelationUnresolved,
            (_, Fit::WeakSignIn) => Finding::WeakSignIn,
            (_, Fit::NoPlan | Fit::No) => Finding::NoPlan,
        }
    }

    #[inline(always)]
    pub(crate) fn has_roles(&self, clause: &Clause) -> bool {
        let signed_in = self.call.subject.principal().is_some();
        clause.anyone | clause.roles.iter().fold(signed_in, |all, &role| all & self.roles.has(role))
    }

    #[inline(always)]
    fn crosses_tenants(&self, clause: &Clause) -> bool {
        clause.anyone
            || P::Policy::HAS_GLOBAL_ROLES
                && !clause.roles.is_empty()
                && clause.roles.iter().all(|&role| self.call.subject.global_roles.has(role))
    }

    /// The clauses whose roles are held here.
    #[inline]
    pub(crate) fn held_clauses(&self, rule: &Rule) -> impl Iterator<Item = &'static Clause> {
        let anywhere = rule.effect != Effect::Allow || self.in_tenant;
        (rule.to.iter()).filter(move |clause| {
            self.has_roles(clause) && (anywhere || self.crosses_tenants(clause))
        })
    }

    /// The clause whose demands the subject comes closest to meeting, among those whose roles it
    /// holds.
    pub(crate) fn best_fit(&self, rule: &Rule) -> (Fit, Option<&'static Clause>) {
        let mut best = (Fit::No, None);
        for clause in self.held_clauses(rule) {
            let fit =
                clause.demands.iter().map(|demand| self.fit(demand)).min().unwrap_or(Fit::Yes);
            if fit > best.0 {
                best = (fit, Some(clause));
            }
        }
        best
    }

    pub(crate) fn fit(&self, demand: &Demand) -> Fit {
        let (met, otherwise) = match demand {
            Demand::Relation(relation) => return self.relation(relation),
            Demand::Holder(_) => return Fit::No,
            Demand::Plan(plan) => (self.roles.has(*plan), Fit::NoPlan),
            Demand::Assurance(terms) => {
                let assurance = self.call.subject.assurance();
                let met = assurance.is_some_and(|own| {
                    own.meets(terms.acr, terms.amr, terms.max_age, self.call.now())
                });
                (met, Fit::WeakSignIn)
            }
        };
        if met { Fit::Yes } else { otherwise }
    }

    fn relation(&self, relation: &RelationRef) -> Fit {
        let info = P::Resource::GRAPH.relations.get(usize::from(relation.position));
        let (Some(row), Some(principal), Some(info)) =
            (self.call.row, self.call.subject.principal(), info)
        else {
            return Fit::Unloaded;
        };
        if info.includes.iter().any(|&included| P::Resource::field_names(included, row, principal))
        {
            return Fit::Yes;
        }
        if !relation.needs_source {
            return Fit::No;
        }
        match self
            .call
            .facts
            .zip(self.node(relation))
            .and_then(|(facts, node)| facts.relations.get(&node))
        {
            Some(Held::Yes) => Fit::Yes,
            Some(Held::No) => Fit::No,
            Some(Held::Unresolved) => Fit::Unresolved,
            None => Fit::Unloaded,
        }
    }

    pub(crate) fn node(&self, relation: &RelationRef) -> Option<Root> {
        let row = self.call.row?;
        let id = P::Resource::names(row).id?.to_string();
        let links = (0..).take(P::Resource::GRAPH.links.len());
        let links = links.map(|link| P::Resource::linked(link, row).map(ToString::to_string));
        Some((Node { resource: relation.resource, id, relation: relation.name }, links.collect()))
    }

    /// Why a `break_glass` rule does not count as invoked, if it does not.
    fn intact(&self, glass: &Glass) -> Option<Finding> {
        match self.call.subject.circumstances.as_ref().and_then(|known| known.emergency.as_ref()) {
            None => Some(Finding::GlassIntact),
            Some(emergency) if !glass.purposes.contains(&emergency.purpose.as_str()) => {
                Some(Finding::WrongPurpose)
            }
            Some(emergency) => emergency.reason.trim().is_empty().then_some(Finding::NoReason),
        }
    }
}

/// A condition's answer, or what it lacked, or its panic.
pub(crate) type ConditionResult = std::thread::Result<Result<bool, Missing>>;

#[inline(always)]
pub(crate) fn run<T: Target>(code: &CodeOf<T>, given: &GivenOf<'_, T>) -> ConditionResult {
    match code.when {
        None => Ok(Ok(true)),
        Some(when) => catch_unwind(AssertUnwindSafe(|| when(given))),
    }
}

/// Whether the rule asks for more than roles.
#[inline(always)]
pub(crate) fn has_demands(rule: &Rule) -> bool {
    rule.to.iter().any(|clause| !clause.demands.is_empty())
}

/// Not inlined, so that the check of a subject without memberships stays small.
#[inline(never)]
fn held_roles<P: Permission>(call: Call<'_, P>) -> HeldRoles<P::Policy> {
    HeldRoles::of(call.subject, call.place())
}
