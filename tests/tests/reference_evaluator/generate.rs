//! Draws rules from a seed, and avoids the combinations that do not compile.

use crate::model::{
    Condition, Effect, Grantee, INSTANTS, PLANS, PURPOSES, RESOURCES, ROLES, Rule, SUSPENDED,
    Target, permissions,
};

const SEED: u64 = 1;
const RULES: usize = 240;
const EXTRA_RULES: usize = 36;

/// A linear congruential generator, so that the build script needs no dependency.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}

pub fn rules() -> Vec<Rule> {
    let dice = &mut Dice(SEED);
    // An `ask` compiles only where something allows.
    let mut rules: Vec<Rule> = permissions()
        .map(|permission| rule(dice, Effect::Allow, Target::These(vec![permission])))
        .collect();
    while rules.len() < RULES {
        let effect = match dice.below(10) {
            0..4 => Effect::Allow,
            4..7 => Effect::Deny,
            7..9 => Effect::Ask,
            _ => Effect::BreakGlass(dice.pick(&PURPOSES)),
        };
        let target = target(dice);
        let mut rule = rule(dice, effect, target);
        rule.name = (!dice.one_in(5)).then(|| format!("r{}", rules.len()));
        if effect == Effect::Allow && dice.one_in(2) {
            rule.waives = names(dice, &rules, &rule.target, |other| other.quorum.is_some());
        } else if matches!(effect, Effect::BreakGlass(_)) {
            rule.lifts = names(dice, &rules, &rule.target, |other| other.effect == Effect::Deny);
        }
        rules.push(rule);
    }
    rules
}

pub fn shuffled(mut rules: Vec<Rule>) -> Vec<Rule> {
    let dice = &mut Dice(SEED + 1);
    for last in 1..rules.len() {
        rules.swap(last, dice.below(last + 1));
    }
    rules
}

/// The same rules, with further denies and asks among them.
pub fn tightened(mut rules: Vec<Rule>) -> Vec<Rule> {
    let dice = &mut Dice(SEED + 2);
    for _ in 0..EXTRA_RULES {
        let (effect, target) = (dice.pick(&[Effect::Deny, Effect::Ask]), target(dice));
        rules.insert(dice.below(rules.len()), rule(dice, effect, target));
    }
    rules
}

fn target(dice: &mut Dice) -> Target {
    let all: Vec<_> = permissions().collect();
    let first = dice.below(all.len());
    match dice.below(40) {
        0 => Target::All,
        1..4 => Target::Resource(dice.pick(&RESOURCES).0),
        4..7 => Target::These(vec![all[first], all[(first + 7) % all.len()]]),
        // Crowds one table past the length that the evaluator unrolls.
        7..11 => Target::These(vec![all[1]]),
        _ => Target::These(vec![all[first]]),
    }
}

fn rule(dice: &mut Dice, effect: Effect, target: Target) -> Rule {
    let has_data =
        matches!(&target, Target::These(these) if these.iter().all(|one| one.action != "List"));
    let mut to = match effect {
        Effect::Deny | Effect::Ask if dice.one_in(3) => None,
        // Someone must answer for broken glass.
        _ => Some(grantee(dice, 2, !matches!(effect, Effect::BreakGlass(_)))),
    };
    let mut when = (!dice.one_in(3)).then(|| condition(dice, has_data));
    if effect == Effect::Deny && matches!(when, None | Some(Condition::Constant(true))) {
        let suspended = Grantee::Role(SUSPENDED);
        to = Some(Grantee::AllOf(to.into_iter().chain([suspended]).collect()));
    } else if effect == Effect::Ask && !has_data && when.is_none() {
        when = Some(Condition::UserIs(dice.below(8) as u64));
    }
    let asks = effect == Effect::Ask || effect != Effect::Deny && dice.one_in(6);
    let (from, until) = match dice.below(16) {
        0 => (Some(dice.pick(&INSTANTS)), None),
        1 => (None, Some(dice.pick(&INSTANTS))),
        2 => (Some(INSTANTS[0]), Some(INSTANTS[1])),
        _ => (None, None),
    };
    let quorum = asks.then(|| 1 + dice.below(3));
    let (waives, lifts) = Default::default();
    Rule { effect, target, to, when, name: None, quorum, waives, lifts, from, until }
}

fn grantee(dice: &mut Dice, depth: u8, may_be_anyone: bool) -> Grantee {
    let items = |dice: &mut Dice| (0..2).map(|_| grantee(dice, depth - 1, may_be_anyone)).collect();
    match dice.below(16) {
        0..2 if depth > 0 => Grantee::AnyOf(items(dice)),
        2..5 if depth > 0 => Grantee::AllOf(items(dice)),
        5 if may_be_anyone => Grantee::Anyone,
        6 => Grantee::Authenticated,
        7 => Grantee::Plan(dice.pick(&PLANS)),
        8 => Grantee::SecondFactor,
        _ => Grantee::Role(dice.pick(&ROLES)),
    }
}

fn condition(dice: &mut Dice, has_data: bool) -> Condition {
    let flags = 1 << dice.below(4) | 16 << dice.below(4);
    match dice.below(10) {
        0 => Condition::Constant(true),
        1 => Condition::Constant(false),
        2..6 if has_data => Condition::Flags(flags),
        6..8 if has_data => Condition::PanicsOn(flags, dice.one_in(3)),
        8 if has_data => Condition::IsAuthor,
        _ => Condition::UserIs(dice.below(8) as u64),
    }
}

/// Names only earlier rules, so that waivers never form a circle.
fn names(
    dice: &mut Dice,
    earlier: &[Rule],
    target: &Target,
    fits: impl Fn(&Rule) -> bool,
) -> Vec<String> {
    let is_reachable = |other: &Rule| match target {
        Target::These(these) => these.iter().all(|&one| other.target.covers(one)),
        _ => permissions().any(|one| target.covers(one) && other.target.covers(one)),
    };
    let named = earlier.iter().filter(|other| fits(other) && is_reachable(other));
    named.filter_map(|other| other.name.clone()).filter(|_| !dice.one_in(4)).collect()
}
