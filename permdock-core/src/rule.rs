//! The static table that `#[policy]` emits: plain data, beside the code of its conditions.

use crate::canonical::Bindable;

/// What a matching rule does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Deny,
    Ask,
    Allow,
}

/// One statement of a policy. A table lists its denies, unconditional ones first, then its asks
/// and its allows.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub effect: Effect,
    pub name: Option<&'static str>,
    /// The rule applies to a subject who fits any of these.
    pub to: &'static [Clause],
    /// The condition's source, free of formatting.
    pub condition: Option<&'static str>,
    pub approval: Option<&'static Approval>,
    pub waives: &'static [&'static str],
    /// Stands in for a statement that did not compile, and switches further checks off.
    pub broken: bool,
}

impl Rule {
    /// The base of every rule, so that whatever is left unsaid denies.
    pub const DENY: Self = Self {
        effect: Effect::Deny,
        name: None,
        to: &[Clause::ANYONE],
        condition: None,
        approval: None,
        waives: &[],
        broken: false,
    };
    pub const BROKEN: Self = Self { broken: true, ..Self::DENY };
}

/// Requirements that must all hold. `any_of` and `all_of` flatten into a list of these.
#[derive(Clone, Copy, Debug)]
pub struct Clause {
    /// Holds without a principal, and in any tenant.
    pub anyone: bool,
    pub roles: &'static [u16],
    /// Only approvers are named.
    pub users: &'static [User],
}

impl Clause {
    pub const AUTHENTICATED: Self = Self { anyone: false, roles: &[], users: &[] };
    pub const ANYONE: Self = Self { anyone: true, ..Self::AUTHENTICATED };
}

/// `user("id")`.
#[derive(Clone, Copy, Debug)]
pub struct User {
    pub id: &'static str,
    pub issuer: Option<&'static str>,
}

/// The terms of one `.approval(…)`. Durations are in seconds.
#[derive(Debug)]
pub struct Approval {
    pub stages: &'static [ApprovalStage],
    pub ttl: Option<u32>,
    pub distinct: bool,
    pub stale_on_change: bool,
    pub shown: &'static [&'static str],
}

/// One set of approvers and how many of them must sign.
#[derive(Debug)]
pub struct ApprovalStage {
    pub by: &'static [Clause],
    pub quorum: u16,
    pub escalation: Option<(u32, &'static [Clause])>,
}

/// What a rule's code may read. A part is missing when the caller does not have it.
pub struct Given<'a, Row, Input, Principal> {
    pub row: Option<&'a Row>,
    pub input: Option<&'a Input>,
    pub principal: Option<&'a Principal>,
}

/// Which part a rule's code wanted and did not get.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    Row,
    Input,
    Principal,
}

/// Receives values to bind, one at a time.
pub type Values<'a> = &'a mut dyn FnMut(&dyn Bindable);

type Condition<R, I, U> = fn(&Given<'_, R, I, U>) -> Result<bool, Missing>;
type Show<R, I, U> = fn(&Given<'_, R, I, U>, Values<'_>) -> Result<(), Missing>;

/// The typed half of a [`Rule`], at the same position of its own slice.
pub struct Code<Row, Input, Principal> {
    pub when: Option<Condition<Row, Input, Principal>>,
    /// Yields the values of the consts that the condition names.
    pub constants: Option<fn(Values<'_>)>,
    /// Yields the fields of [`Approval::shown`], in that order.
    pub show: Option<Show<Row, Input, Principal>>,
}

impl<Row, Input, Principal> Code<Row, Input, Principal> {
    pub const NONE: Self = Self { when: None, constants: None, show: None };
}
