//! Walks a permission's tables, and combines what its rules say.
//!
//! It is generic over the permission, whose tables are constants. Once inlined, the tables fold
//! away and leave the comparisons that a person would have written by hand. What is left of the
//! time is mispredicted branches, so flags that vary between calls are joined with `&` and `|`.
//!
//! What stands behind an `if const` that is false is never compiled, even in a debug build.

use smallvec::SmallVec;

use super::answers::Answers;
use super::call::Call;
use super::matcher::{ConditionResult, Finding, Matcher, has_demands, run};
use crate::table::features::features;
use crate::table::rule::{Effect, Rule};
use crate::table::vocabulary::{GivenOf, Permission, Target};

/// In a table of at most this many rules, running every plain condition costs less than the
/// mispredicted branches that would skip some.
const FEW: usize = 4;

/// The three outcomes, with nothing attached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The call may run.
    Granted,
    /// The call must not run.
    Denied,
    /// The call may run once people have approved it.
    ApprovalRequired,
}

/// What a walk records beside its outcome: nothing, the conditions' answers, or every finding too.
pub(crate) trait Notes {
    /// Whether to go on when the remaining rules cannot change the outcome.
    const THOROUGH: bool = false;

    /// The answer of the condition at this position.
    fn answer(
        &mut self,
        position: usize,
        condition: impl FnOnce() -> ConditionResult,
    ) -> ConditionResult;

    #[inline(always)]
    fn found(&mut self, _rule: &'static Rule, _finding: Finding) {}
}

impl Notes for () {
    #[inline(always)]
    fn answer(&mut self, _: usize, condition: impl FnOnce() -> ConditionResult) -> ConditionResult {
        condition()
    }
}

impl Notes for Answers {
    #[inline(always)]
    fn answer(
        &mut self,
        position: usize,
        condition: impl FnOnce() -> ConditionResult,
    ) -> ConditionResult {
        self.recall(position, condition)
    }
}

/// Every rule of a permission, with what became of it: its own, its resource's, then `All`'s.
pub(crate) type Findings = SmallVec<[(&'static Rule, Finding); 4]>;

impl Notes for (&mut Answers, Findings) {
    const THOROUGH: bool = true;

    fn answer(
        &mut self,
        position: usize,
        condition: impl FnOnce() -> ConditionResult,
    ) -> ConditionResult {
        self.0.recall(position, condition)
    }

    fn found(&mut self, rule: &'static Rule, finding: Finding) {
        self.1.push((rule, finding));
    }
}

pub(crate) fn findings<P: Permission>(
    call: Call<'_, P>,
    answers: &mut Answers,
) -> (Outcome, Findings) {
    let mut notes = (answers, Findings::with_capacity(own_rules_start::<P>() + P::RULES.len()));
    (walk(call, &mut notes), notes.1)
}

/// The position of the permission's first own rule. `All`'s rules are numbered first, then the
/// resource's, so earlier positions mean the same for every permission of the resource.
pub(crate) const fn own_rules_start<P: Permission>() -> usize {
    <P::Policy as Target>::RULES.len() + <P::Resource as Target>::RULES.len()
}

#[inline(always)]
pub(crate) fn walk<P: Permission>(call: Call<'_, P>, notes: &mut impl Notes) -> Outcome {
    let mut walk = Walk {
        matcher: Matcher::of(call),
        notes,
        denied: false,
        allowed: false,
        needs_approval: false,
    };
    if const { !P::RULES.is_empty() } {
        walk.table::<P>(own_rules_start::<P>(), &call.given());
    }
    if const { !P::Resource::RULES.is_empty() } {
        walk.table::<P::Resource>(P::Policy::RULES.len(), &call.given_to_resource());
    }
    if const { !P::Policy::RULES.is_empty() } {
        walk.table::<P::Policy>(0, &call.given_to_all());
    }

    if call.subject.undelegated(P::SCOPE, P::READ_ONLY).is_some() | walk.denied | !walk.allowed {
        Outcome::Denied
    } else if !walk.needs_approval {
        Outcome::Granted
    } else if call.subject.principal().is_some() {
        Outcome::ApprovalRequired
    } else {
        // An anonymous caller cannot be the owner of a request for approval.
        Outcome::Denied
    }
}

struct Walk<'a, P: Permission, O> {
    matcher: Matcher<'a, P>,
    notes: &'a mut O,
    denied: bool,
    allowed: bool,
    needs_approval: bool,
}

impl<P: Permission, O: Notes> Walk<'_, P, O> {
    /// Unrolls the first rules by hand: the optimiser does not unroll a loop that has loops in it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn table<T: Target<Policy = P::Policy>>(&mut self, start: usize, given: &GivenOf<'_, T>) {
        macro_rules! unroll {
            ($($position:literal)*; $rest:literal) => {
                if const { !O::THOROUGH } {
                    $(if const { $position < T::RULES.len() } {
                        self.rule::<T>(start, $position, given);
                    })*
                }
                for position in (if O::THOROUGH { 0 } else { $rest })..T::RULES.len() {
                    self.rule::<T>(start, position, given);
                }
            };
        }
        unroll!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; 16);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rule<T: Target<Policy = P::Policy>>(
        &mut self,
        start: usize,
        position: usize,
        given: &GivenOf<'_, T>,
    ) {
        let (rule, code) = (&T::RULES[position], &T::CODE[position]);
        if const { !O::THOROUGH && T::RULES.len() <= FEW && !features::<P>().glass }
            && code.plain
            && rule.approval.is_none()
            && !has_demands(rule)
        {
            let applies = self
                .matcher
                .examine(
                    rule,
                    #[inline(always)]
                    || answer::<T>(self.notes, start, position, given),
                )
                .applies(rule.effect)
                & self.matcher.is_addressed(rule)
                & self.matcher.is_reached(rule);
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
        let mut finding = self.matcher.find(
            rule,
            #[inline(always)]
            || answer::<T>(self.notes, start, position, given),
        );
        let can_be_set_aside = rule.approval.is_some()
            || rule.effect == Effect::Deny && const { features::<P>().glass };
        if const { features::<P>().waivers || features::<P>().glass }
            && let Some(name) = rule.name
            && can_be_set_aside
            && finding.applies(rule.effect)
            && is_set_aside(self.matcher.call, self.notes, rule.effect, name)
        {
            finding = if rule.effect == Effect::Deny { Finding::Lifted } else { Finding::Waived };
        }
        if finding.applies(rule.effect) {
            self.denied |= rule.effect == Effect::Deny;
            self.allowed |= rule.effect == Effect::Allow;
            self.needs_approval |= rule.approval.is_some() && finding != Finding::Waived;
        }
        self.notes.found(rule, finding);
    }
}

#[inline(always)]
fn answer<T: Target>(
    notes: &mut impl Notes,
    start: usize,
    position: usize,
    given: &GivenOf<'_, T>,
) -> ConditionResult {
    match T::CODE[position].when {
        None => Ok(Ok(true)),
        Some(_) => notes.answer(
            start + position,
            #[inline(always)]
            || run::<T>(&T::CODE[position], given),
        ),
    }
}

/// Whether `allow` lifts the deny, or waives the approval, of this name.
pub(crate) fn sets_aside(allow: &Rule, effect: Effect, name: &str) -> bool {
    match effect {
        Effect::Deny => allow.glass.is_some_and(|glass| glass.lifts.contains(&name)),
        Effect::Ask | Effect::Allow => allow.waives.contains(&name),
    }
}

fn is_set_aside<P: Permission>(
    call: Call<'_, P>,
    notes: &mut impl Notes,
    effect: Effect,
    name: &str,
) -> bool {
    fn in_table<P: Permission, T: Target>(
        matcher: &Matcher<'_, P>,
        notes: &mut impl Notes,
        start: usize,
        given: &GivenOf<'_, T>,
        is_wanted: impl Fn(&Rule) -> bool,
    ) -> bool {
        T::RULES.iter().enumerate().any(|(position, rule)| {
            is_wanted(rule)
                && matcher.find(rule, || answer::<T>(notes, start, position, given))
                    == Finding::Matched
        })
    }

    let (matcher, wanted) = (Matcher::of(call), |rule: &Rule| sets_aside(rule, effect, name));
    let (own, resource) = (own_rules_start::<P>(), P::Policy::RULES.len());
    in_table::<P, P>(&matcher, notes, own, &call.given(), wanted)
        || in_table::<P, P::Resource>(&matcher, notes, resource, &call.given_to_resource(), wanted)
        || in_table::<P, P::Policy>(&matcher, notes, 0, &call.given_to_all(), wanted)
}
