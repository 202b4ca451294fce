//! Walks a permission's tables, and combines what its rules say.
//!
//! It is generic over the permission, whose tables are constants. Once inlined, the tables fold
//! away and leave the comparisons that a person would have written by hand. What is left of the
//! time is mispredicted branches, so flags that vary between calls are joined with `&` and `|`.

use crate::call::Call;
use crate::features::features;
use crate::rule::{Effect, Rule};
use crate::standing::{Finding, Standing, has_demands};
use crate::vocabulary::{CodeOf, GivenOf, Permission, Target};

/// In a table of at most this many rules, running every plain condition costs less than the
/// mispredicted branches that would skip some.
const FEW: usize = 4;

/// The three outcomes, with nothing attached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Granted,
    Denied,
    ApprovalRequired,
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

/// Every rule of a permission, with what became of it.
pub(crate) type Findings = Vec<(&'static Rule, Finding)>;

impl Observer for Findings {
    fn observe<T: Target>(
        &mut self,
        rule: &'static Rule,
        finding: Finding,
        _: &CodeOf<T>,
        _: &GivenOf<'_, T>,
    ) {
        self.push((rule, finding));
    }
}

pub(crate) fn findings<P: Permission>(call: Call<'_, P>) -> Findings {
    let mut findings = Findings::new();
    walk(call, &mut findings);
    findings
}

#[inline(always)]
pub(crate) fn walk<P: Permission>(call: Call<'_, P>, observer: &mut impl Observer) -> Outcome {
    let mut walk = Walk {
        standing: Standing::of(call),
        observer,
        denied: false,
        allowed: false,
        needs_approval: false,
    };
    walk.table::<P>(&call.given());
    walk.table::<P::Resource>(&call.given_to_resource());
    walk.table::<P::Policy>(&call.given_to_all());

    if call.subject.undelegated(P::SCOPE, P::READ_ONLY).is_some() | walk.denied | !walk.allowed {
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
    standing: Standing<'a, P>,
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
        let eager = const { !O::THOROUGH && T::RULES.len() <= FEW && !features::<P>().glass };
        if eager && code.plain && rule.approval.is_none() && !has_demands(rule) {
            let applies = self.standing.examine::<T>(rule, code, given).applies(rule.effect)
                & self.standing.is_addressed(rule)
                & self.standing.is_reached(rule);
            self.denied |= applies & (rule.effect == Effect::Deny);
            self.allowed |= applies & (rule.effect == Effect::Allow);
            return;
        }
        let adds_nothing = rule.effect == Effect::Allow && rule.approval.is_none() && self.allowed;
        // Testing a few bits costs less than the branch that would skip them.
        let worth_skipping = code.when.is_some() || rule.approval.is_some();
        if !O::THOROUGH && worth_skipping && (self.denied | adds_nothing) {
            return;
        }
        let mut finding = self.standing.find::<T>(rule, code, given);
        let can_be_set_aside = rule.approval.is_some()
            || rule.effect == Effect::Deny && const { features::<P>().glass };
        if let Some(name) = rule.name
            && can_be_set_aside
            && finding.applies(rule.effect)
            && is_set_aside(self.standing.call, rule.effect, name)
        {
            finding = if rule.effect == Effect::Deny { Finding::Lifted } else { Finding::Waived };
        }
        if finding.applies(rule.effect) {
            self.denied |= rule.effect == Effect::Deny;
            self.allowed |= rule.effect == Effect::Allow;
            self.needs_approval |= rule.approval.is_some() && finding != Finding::Waived;
        }
        self.observer.observe::<T>(rule, finding, code, given);
    }
}

/// Whether `allow` lifts the deny, or waives the approval, of this name.
pub(crate) fn sets_aside(allow: &Rule, effect: Effect, name: &str) -> bool {
    match effect {
        Effect::Deny => allow.glass.is_some_and(|glass| glass.lifts.contains(&name)),
        Effect::Ask | Effect::Allow => allow.waives.contains(&name),
    }
}

fn is_set_aside<P: Permission>(call: Call<'_, P>, effect: Effect, name: &str) -> bool {
    fn in_table<P: Permission, T: Target>(
        standing: &Standing<'_, P>,
        given: &GivenOf<'_, T>,
        effect: Effect,
        name: &str,
    ) -> bool {
        (T::RULES.iter().zip(T::CODE)).any(|(rule, code)| {
            sets_aside(rule, effect, name)
                && standing.find::<T>(rule, code, given) == Finding::Matched
        })
    }

    let standing = Standing::of(call);
    in_table::<P, P>(&standing, &call.given(), effect, name)
        || in_table::<P, P::Resource>(&standing, &call.given_to_resource(), effect, name)
        || in_table::<P, P::Policy>(&standing, &call.given_to_all(), effect, name)
}
