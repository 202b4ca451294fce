//! The rules that decide one permission, indexed so that a rule is compared with few others.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use permdock_core::catalog::model::{Effect, Rule, Who};

use crate::review::condition::Condition;

/// How many rules are tried under each key. Missing a match is safe: the diff then reports a change
/// that it could have ruled out.
pub(super) const TRIED: usize = 64;

/// A rule, with its condition read when it is first needed.
pub(super) struct Known<'a> {
    pub(super) rule: &'a Rule,
    /// A number that equal rules share, across both catalogs.
    pub(super) id: usize,
    condition: OnceCell<Condition>,
}

impl<'a> Known<'a> {
    pub(super) fn new(rule: &'a Rule, ids: &mut HashMap<&'a Rule, usize>) -> Self {
        let next = ids.len();
        Self { rule, id: *ids.entry(rule).or_insert(next), condition: OnceCell::new() }
    }
}

/// A rule paired with one of its grantees. A rule for several grantees is compared once for each.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) rule: &'a Rule,
    pub(super) who: &'a Who,
    known: &'a Known<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Name(&'a str),
    Topic(&'a str),
    Who(&'a Who),
    Unconditional,
    Any,
}

impl<'a> Line<'a> {
    pub(super) fn condition(self) -> &'a Condition {
        let Rule { when, constants, .. } = self.rule;
        self.known.condition.get_or_init(|| Condition::parse(when.as_deref(), constants))
    }

    fn keys(self) -> impl Iterator<Item = Key<'a>> {
        let topics = self.condition().topics().into_iter().map(Key::Topic);
        self.rule
            .name
            .as_deref()
            .map(Key::Name)
            .into_iter()
            .chain(topics)
            .chain([Key::Who(self.who)])
    }
}

pub(super) struct Table<'a> {
    pub(super) lines: Vec<Line<'a>>,
    /// The names of the approvals that an allow waives, and of the denies that one lifts.
    pub(super) set_aside: HashSet<&'a String>,
    /// The approvals that are waived only for some fields, or only so often.
    pub(super) waived_in_part: HashSet<&'a String>,
    ids: HashSet<usize>,
    index: HashMap<(Effect, Key<'a>), Vec<Line<'a>>>,
}

impl<'a> Table<'a> {
    pub(super) fn new(rules: impl Iterator<Item = &'a Known<'a>>) -> Self {
        let lines = rules.flat_map(|known| {
            known.rule.to.iter().map(move |who| Line { rule: known.rule, who, known })
        });
        let lines: Vec<Line<'a>> = lines.collect();
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for &line in &lines {
            let unconditional = line.rule.when.is_none().then_some(Key::Unconditional);
            for key in line.keys().chain(unconditional).chain([Key::Any]) {
                index.entry((line.rule.effect, key)).or_default().push(line);
            }
        }
        let rules = || lines.iter().map(|line| line.rule);
        let lifted = rules().flat_map(|rule| &rule.break_glass).flat_map(|glass| &glass.lifts);
        Self {
            set_aside: rules().flat_map(|rule| &rule.waives).chain(lifted).collect(),
            waived_in_part: rules()
                .filter(|rule| is_restricted(rule))
                .flat_map(|rule| &rule.waives)
                .collect(),
            ids: lines.iter().map(|line| line.known.id).collect(),
            index,
            lines,
        }
    }

    pub(super) fn has(&self, line: Line<'_>) -> bool {
        self.ids.contains(&line.known.id)
    }

    pub(super) fn with_effect(&self, effect: Effect) -> impl Iterator<Item = Line<'a>> {
        self.lines.iter().copied().filter(move |line| line.rule.effect == effect)
    }

    /// The rules of this effect that are most like `line`, the closest first. Some come twice.
    pub(super) fn near(&self, line: Line<'a>, effect: Effect) -> impl Iterator<Item = Line<'a>> {
        let group = move |key| self.index.get(&(effect, key));
        let mut groups: Vec<_> = line.keys().filter_map(group).collect();
        groups.sort_by_key(|lines| lines.len());
        groups.extend([Key::Unconditional, Key::Any].into_iter().filter_map(group));
        groups.into_iter().flat_map(|lines| lines.iter().copied().take(TRIED))
    }

    /// The rule of this table that looks like an edited version of `line`, which is from the table
    /// `own`.
    pub(super) fn counterpart(&self, line: Line<'a>, own: &Self) -> Option<Line<'a>> {
        let is_renamed = |other: &Line<'_>| {
            line.rule.name.as_ref().zip(other.rule.name.as_ref()).is_some_and(|(a, b)| a != b)
        };
        self.near(line, line.rule.effect)
            .find(|other| other.who == line.who && !own.has(*other) && !is_renamed(other))
    }
}

pub(super) fn is_restricted(rule: &Rule) -> bool {
    rule.fields.is_some() || rule.quota.is_some()
}

/// Whether matching a rule can leave a caller worse off. Even an allow can, because its approval
/// and obligations apply whichever other allows the caller matches.
pub(super) fn restricts(rule: &Rule) -> bool {
    rule.effect != Effect::Allow
        || rule.approval.is_some()
        || !rule.obligations.is_empty()
        || is_restricted(rule)
}
