//! The one evaluator.
//!
//! It is generic over the permission, whose tables are constants. Once inlined, the tables fold
//! away and leave the comparisons that a person would have written by hand. What is left of the
//! time is mispredicted branches, so flags that vary between calls are joined with `&` and `|`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::call::Call;
use crate::roles::RoleSet;
use crate::rule::{Clause, Effect, Missing, Rule};
use crate::subject::Subject;
use crate::vocabulary::{CodeOf, GivenOf, Permission, Policy, Target};

/// The three outcomes, with nothing attached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Granted,
    Denied,
    ApprovalRequired,
}

/// What became of one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    Matched,
    /// Matched, and another allow lifted its approval.
    Waived,
    /// The rule is for someone else.
    NotAddressed,
    /// The allow is for this subject, in their own tenant only.
    OtherTenant,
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
            Self::Missing(_) | Self::Panicked => effect != Effect::Allow,
            Self::NotAddressed | Self::OtherTenant | Self::ConditionFalse => false,
        }
    }
}

/// Hears of each rule as it is evaluated.
pub(crate) trait Observer {
    /// Whether to go on when the remaining rules cannot change the outcome.
    const THOROUGH: bool = true;

    fn observe<T: Target>(
        &mut self,
        rule: &'static Rule,
        finding: Finding,
        code: &CodeOf<T>,
        given: &GivenOf<'_, T>,
    );
}

impl Observer for () {
    const THOROUGH: bool = false;

    #[inline(always)]
    fn observe<T: Target>(
        &mut self,
        _: &'static Rule,
        _: Finding,
        _: &CodeOf<T>,
        _: &GivenOf<'_, T>,
    ) {
    }
}

#[inline(always)]
pub fn outcome<P: Permission>(call: Call<'_, P>) -> Outcome {
    evaluate(call, &mut ())
}

#[inline(always)]
pub(crate) fn evaluate<P: Permission>(call: Call<'_, P>, observer: &mut impl Observer) -> Outcome {
    let mut walk = Walk {
        call,
        standing: Standing::of(call),
        observer,
        denied: false,
        allowed: false,
        needs_approval: false,
    };
    walk.table::<P>(&call.given());
    walk.table::<P::Resource>(&call.given_to_resource());
    walk.table::<P::Policy>(&call.given_to_all());

    if call.subject.undelegated(P::SCOPE).is_some() | walk.denied | !walk.allowed {
        Outcome::Denied
    } else if !walk.needs_approval {
        Outcome::Granted
    } else if call.subject.principal().is_some() {
        Outcome::ApprovalRequired
    } else {
        // A request needs someone to belong to.
        Outcome::Denied
    }
}

struct Walk<'a, P: Permission, O> {
    call: Call<'a, P>,
    standing: Standing<'a, P::Policy>,
    observer: &'a mut O,
    denied: bool,
    allowed: bool,
    needs_approval: bool,
}

impl<P: Permission, O: Observer> Walk<'_, P, O> {
    /// Unrolls the first rules by hand: the optimiser does not unroll a loop that has loops in it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn table<T: Target<Policy = P::Policy>>(&mut self, given: &GivenOf<'_, T>) {
        macro_rules! unroll {
            ($($position:literal)*; $rest:literal) => {
                if const { !O::THOROUGH } {
                    $(if const { $position < T::RULES.len() } {
                        self.rule::<T>($position, given);
                    })*
                }
                for position in (if O::THOROUGH { 0 } else { $rest })..T::RULES.len() {
                    self.rule::<T>(position, given);
                }
            };
        }
        unroll!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; 16);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rule<T: Target<Policy = P::Policy>>(&mut self, position: usize, given: &GivenOf<'_, T>) {
        let (rule, code) = (&T::RULES[position], &T::CODE[position]);
        let adds_nothing = rule.effect == Effect::Allow && rule.approval.is_none() && self.allowed;
        // Testing a few bits costs less than the branch that would skip them.
        let worth_skipping = code.when.is_some() || rule.approval.is_some();
        if !O::THOROUGH && worth_skipping && (self.denied | adds_nothing) {
            return;
        }
        let mut finding = self.standing.find::<T>(rule, code, given);
        if finding.applies(rule.effect) {
            self.denied |= rule.effect == Effect::Deny;
            self.allowed |= rule.effect == Effect::Allow;
            if rule.approval.is_some() {
                if rule.name.is_some_and(|name| is_waived(self.call, name)) {
                    finding = Finding::Waived;
                } else {
                    self.needs_approval = true;
                }
            }
        }
        self.observer.observe::<T>(rule, finding, code, given);
    }
}

/// Whether a matching allow lifts the approval of this name.
fn is_waived<P: Permission>(call: Call<'_, P>, name: &str) -> bool {
    let standing = Standing::of(call);
    standing.waives::<P>(name, &call.given())
        || standing.waives::<P::Resource>(name, &call.given_to_resource())
        || standing.waives::<P::Policy>(name, &call.given_to_all())
}

/// What a subject holds with respect to one call.
pub(crate) struct Standing<'a, V: Policy> {
    subject: &'a Subject<V>,
    in_tenant: bool,
}

impl<'a, V: Policy> Standing<'a, V> {
    #[inline(always)]
    pub(crate) fn of<P: Permission<Policy = V>>(call: Call<'a, P>) -> Self {
        Self { subject: call.subject, in_tenant: call.in_tenant() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find<T: Target>(&self, rule: &Rule, code: &CodeOf<T>, given: &GivenOf<'_, T>) -> Finding {
        let addressed = rule.to.iter().any(|clause| self.fits(clause));
        let reaches = (rule.effect != Effect::Allow)
            | self.in_tenant
            | rule.to.iter().any(|clause| self.crosses_tenants(clause));
        if !(addressed & reaches) {
            return if addressed { Finding::OtherTenant } else { Finding::NotAddressed };
        }
        let Some(when) = code.when else {
            return Finding::Matched;
        };
        match catch_unwind(AssertUnwindSafe(|| when(given))) {
            Ok(Ok(true)) => Finding::Matched,
            Ok(Ok(false)) => Finding::ConditionFalse,
            Ok(Err(missing)) => Finding::Missing(missing),
            Err(_) => Finding::Panicked,
        }
    }

    #[inline(always)]
    pub(crate) fn fits(&self, clause: &Clause) -> bool {
        clause.anyone
            || self.subject.principal().is_some()
                && clause.roles.iter().all(|&role| self.subject.roles.has(role))
    }

    #[inline(always)]
    fn crosses_tenants(&self, clause: &Clause) -> bool {
        clause.anyone
            || V::HAS_GLOBAL_ROLES
                && !clause.roles.is_empty()
                && clause.roles.iter().all(|&role| self.subject.global_roles.has(role))
    }

    fn waives<T: Target>(&self, name: &str, given: &GivenOf<'_, T>) -> bool {
        T::RULES.iter().zip(T::CODE).any(|(rule, code)| {
            rule.waives.contains(&name) && self.find::<T>(rule, code, given) == Finding::Matched
        })
    }
}
