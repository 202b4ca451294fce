//! The static table that `#[policy]` emits: plain data, beside the code of its conditions.

use crate::canonical::Bindable;
use crate::condition::given::{Given, Missing};
use crate::serde_internals::layout::Layout;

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
    pub validity: Option<Validity>,
    /// With none, an allow covers every field.
    pub fields: Option<&'static [&'static str]>,
    pub limit: Option<&'static Limit>,
    pub obligations: &'static [Duty],
    /// Makes an allow one that the caller must invoke.
    pub glass: Option<&'static Glass>,
    pub origin: &'static Origin,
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
        validity: None,
        fields: None,
        limit: None,
        obligations: &[],
        glass: None,
        origin: &Origin { file: "", line: 0, condition: None },
        broken: false,
    };
    pub const BROKEN: Self = Self { broken: true, ..Self::DENY };

    /// Whether it says more than that a call is allowed.
    #[inline(always)]
    pub const fn has_consequences(&self) -> bool {
        self.approval.is_some()
            || self.glass.is_some()
            || !self.waives.is_empty()
            || !self.obligations.is_empty()
    }

    /// Whether it allows only some fields, or only some calls.
    pub const fn is_restricted(&self) -> bool {
        self.fields.is_some() || self.limit.is_some()
    }
}

/// Requirements that must all hold. `any_of` and `all_of` flatten into a list of these.
#[derive(Clone, Copy, Debug)]
pub struct Clause {
    /// Holds without a principal, and in any tenant.
    pub anyone: bool,
    pub roles: &'static [u16],
    pub demands: &'static [Demand],
    /// Only approvers are named.
    pub users: &'static [User],
}

impl Clause {
    pub const AUTHENTICATED: Self = Self { anyone: false, roles: &[], demands: &[], users: &[] };
    pub const ANYONE: Self = Self { anyone: true, ..Self::AUTHENTICATED };
}

/// A requirement other than a role.
#[derive(Clone, Copy, Debug)]
pub enum Demand {
    /// Plans follow the roles in the same bit set.
    Plan(u16),
    Assurance(&'static AssuranceTerms),
    Relation(RelationRef),
    /// A permission's key. Only approvers are named so.
    Holder(&'static str),
}

/// `assurance(…)`: one of `acr`, all of `amr`, and a sign-in at most `max_age` seconds old.
#[derive(Debug)]
pub struct AssuranceTerms {
    pub acr: &'static [&'static str],
    pub amr: &'static [&'static str],
    pub max_age: Option<u32>,
}

/// `relation(…)`.
#[derive(Clone, Copy, Debug)]
pub struct RelationRef {
    pub resource: &'static str,
    pub name: &'static str,
    pub position: u16,
    /// Whether the row's own fields may not settle it.
    pub needs_source: bool,
    /// For an approver, the links from the call's row to the relation's.
    pub through: &'static [&'static str],
}

/// When a rule is in force, in Unix seconds: from the first, and before the second.
#[derive(Clone, Copy, Debug)]
pub struct Validity {
    pub from: Option<i64>,
    pub until: Option<i64>,
}

/// `quota(…)`: `count` calls in each `window` seconds.
#[derive(Debug)]
pub struct Limit {
    pub count: u32,
    pub window: u32,
    pub soft: bool,
    pub alert_at: Option<u32>,
    pub per_tenant: bool,
}

/// An obligation as a rule declares it.
#[derive(Clone, Copy, Debug)]
pub enum Duty {
    Notify,
    Review,
    App(&'static str, Option<fn(Values<'_>)>),
}

/// The terms of `break_glass(…)`.
#[derive(Debug)]
pub struct Glass {
    pub lifts: &'static [&'static str],
    pub purposes: &'static [&'static str],
}

/// Where a rule is written.
#[derive(Debug)]
pub struct Origin {
    pub file: &'static str,
    pub line: u32,
    /// For people to read.
    pub condition: Option<&'static str>,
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
    pub sequential: bool,
    pub ttl: Option<u32>,
    pub use_within: Option<u32>,
    /// The source of `.except(…)`, free of formatting.
    pub except: Option<&'static str>,
    pub distinct: bool,
    pub stale_on_change: bool,
    pub shown: &'static [&'static str],
}

/// One set of approvers and how many of them must sign.
#[derive(Debug)]
pub struct ApprovalStage {
    pub by: &'static [Clause],
    pub quorum: u16,
    pub escalations: &'static [(u32, &'static [Clause])],
}

/// Receives values to bind, one at a time.
pub type Values<'a> = &'a mut dyn FnMut(&dyn Bindable);

type Condition<R, I, U> = fn(&Given<'_, R, I, U>) -> Result<bool, Missing>;
type Show<R, I, U> = fn(&Given<'_, R, I, U>, Values<'_>) -> Result<(), Missing>;
type Describe<R, I, U> = fn(&Given<'_, R, I, U>, &mut Layout) -> Result<(), Missing>;
pub type Ids<'a> = &'a mut dyn FnMut(&dyn std::fmt::Display);
type Except<R, I, U> = fn(&Given<'_, R, I, U>, Ids<'_>) -> Result<(), Missing>;

/// The typed half of a [`Rule`], at the same position of its own slice.
pub struct Code<Row, Input, Principal> {
    pub when: Option<Condition<Row, Input, Principal>>,
    /// Whether the condition only compares fields, so that running it in vain does no harm.
    pub plain: bool,
    /// Yields the values of the consts that the condition names.
    pub constants: Option<fn(Values<'_>)>,
    /// Yields the fields of [`Approval::shown`], in that order.
    pub show: Option<Show<Row, Input, Principal>>,
    /// Yields the ids of those who may not sign.
    pub except: Option<Except<Row, Input, Principal>>,
    /// Says where the fields of [`Rule::fields`] lie in the row or the input.
    pub fields: Option<Describe<Row, Input, Principal>>,
}

impl<Row, Input, Principal> Code<Row, Input, Principal> {
    pub const NONE: Self =
        Self { when: None, plain: true, constants: None, show: None, except: None, fields: None };
}
