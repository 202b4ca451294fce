//! The static table that `#[policy]` emits: plain data, beside the code of its conditions.

use crate::canonical::Bindable;
use crate::condition::given::{Given, Missing};
use crate::serde_internals::Layout;

/// What a matching rule does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Refuses the call, whatever allows it.
    Deny,
    /// Adds an approval to a call that another rule allows.
    Ask,
    /// Lets the call through.
    Allow,
}

/// One statement of a policy. A table lists its denies, unconditional ones first, then its asks
/// and its allows.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// What it does when it matches.
    pub effect: Effect,
    /// Its `.named(…)`.
    pub name: Option<&'static str>,
    /// The grantee: the rule applies to a subject who fits any of these.
    pub to: &'static [Clause],
    /// The condition's source, free of formatting.
    pub condition: Option<&'static str>,
    /// Its `.approval(…)`.
    pub approval: Option<&'static Approval>,
    /// The names of the rules whose approvals it waives.
    pub waives: &'static [&'static str],
    /// When it is in force, if not always.
    pub validity: Option<Validity>,
    /// The Rust names in its `.fields([…])`. With `None`, an allow covers every field.
    pub fields: Option<&'static [&'static str]>,
    /// Its quota.
    pub limit: Option<&'static Limit>,
    /// Its `.obligations([…])`.
    pub obligations: &'static [Duty],
    /// Set on a `break_glass` rule, which is an allow that holds only when the caller invokes it.
    pub glass: Option<&'static Glass>,
    /// Where it is written.
    pub origin: &'static Origin,
    /// Stands in for a statement that did not compile, and switches further checks off.
    pub broken: bool,
}

impl Rule {
    /// An unconditional deny. Generated rules take their unset fields from it.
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
    /// What a statement that did not compile is replaced with.
    pub const BROKEN: Self = Self { broken: true, ..Self::DENY };

    /// Whether a match does more than allow: it asks, waives, lifts a deny or adds an obligation.
    #[inline(always)]
    pub const fn has_consequences(&self) -> bool {
        self.approval.is_some()
            || self.glass.is_some()
            || !self.waives.is_empty()
            || !self.obligations.is_empty()
    }

    /// Whether it has a list of fields or a quota.
    pub const fn is_restricted(&self) -> bool {
        self.fields.is_some() || self.limit.is_some()
    }
}

/// Requirements that must all hold. `any_of` and `all_of` flatten into a list of these.
#[derive(Clone, Copy, Debug)]
pub struct Clause {
    /// Holds without a principal, and in any tenant.
    pub anyone: bool,
    /// The positions of the roles to hold.
    pub roles: &'static [u16],
    /// The requirements other than roles.
    pub demands: &'static [Demand],
    /// The person to be. Only an approver's clause names users.
    pub users: &'static [User],
}

impl Clause {
    /// `authenticated()`: any principal.
    pub const AUTHENTICATED: Self = Self { anyone: false, roles: &[], demands: &[], users: &[] };
    /// `anyone()`.
    pub const ANYONE: Self = Self { anyone: true, ..Self::AUTHENTICATED };
}

/// A requirement other than a role. Each kind of grantee or approver has a variant.
#[derive(Clone, Copy, Debug)]
pub enum Demand {
    /// `plan(…)`, by position. Plans follow the roles in the same bit set.
    Plan(u16),
    /// `assurance(…)`.
    Assurance(&'static AssuranceTerms),
    /// `relation(…)`.
    Relation(RelationRef),
    /// `holder(…)`, with the permission's key. Only an approver's clause has it.
    Holder(&'static str),
}

/// `assurance(…)`: one of `acr`, all of `amr`, and a sign-in at most `max_age` seconds old.
#[derive(Debug)]
pub struct AssuranceTerms {
    /// Authentication classes, of which one is enough.
    pub acr: &'static [&'static str],
    /// Authentication methods, which are all needed.
    pub amr: &'static [&'static str],
    /// In seconds.
    pub max_age: Option<u32>,
}

/// `relation(…)`.
#[derive(Clone, Copy, Debug)]
pub struct RelationRef {
    /// The wire name of the resource that declares it.
    pub resource: &'static str,
    /// Its wire name.
    pub name: &'static str,
    /// Its position among the resource's relations.
    pub position: u16,
    /// Whether someone can hold it without a field of the row naming them, so that it must be
    /// loaded.
    pub needs_source: bool,
    /// For an approver, the links from the call's row to the relation's.
    pub through: &'static [&'static str],
}

/// When a rule is in force, in Unix seconds: from the first, and before the second.
#[derive(Clone, Copy, Debug)]
pub struct Validity {
    /// The first second in force.
    pub from: Option<i64>,
    /// The first second no longer in force.
    pub until: Option<i64>,
}

/// `quota(…)`: `count` calls in each `window` seconds.
#[derive(Debug)]
pub struct Limit {
    /// Calls in each window.
    pub count: u32,
    /// In seconds.
    pub window: u32,
    /// Whether calls past the count are still granted, with an obligation.
    pub soft: bool,
    /// The count from which a grant says that the limit is near.
    pub alert_at: Option<u32>,
    /// Whether a tenant's principals share one counter.
    pub per_tenant: bool,
}

/// An obligation as a rule declares it.
#[derive(Clone, Copy, Debug)]
pub enum Duty {
    /// `notify()`.
    Notify,
    /// `review()`.
    Review,
    /// One that the app names, with a function that yields its detail.
    App(&'static str, Option<fn(Values<'_>)>),
}

/// The terms of `break_glass(…)`.
#[derive(Debug)]
pub struct Glass {
    /// The names of the denies that it overrides.
    pub lifts: &'static [&'static str],
    /// The purposes that it may be invoked for.
    pub purposes: &'static [&'static str],
}

/// Where a rule is written.
#[derive(Debug)]
pub struct Origin {
    /// As `file!()` gives it.
    pub file: &'static str,
    /// The statement's first line.
    pub line: u32,
    /// The condition as it was written, for traces and error messages.
    pub condition: Option<&'static str>,
}

/// `user("id")`.
#[derive(Clone, Copy, Debug)]
pub struct User {
    /// The principal's id.
    pub id: &'static str,
    /// Who vouches for the id. With `None`, the requester's issuer.
    pub issuer: Option<&'static str>,
}

/// The terms of one `.approval(…)`. Durations are in seconds.
#[derive(Debug)]
pub struct Approval {
    /// Each must be completed.
    pub stages: &'static [ApprovalStage],
    /// Whether the stages open one after another.
    pub sequential: bool,
    /// How long the request may stay open.
    pub ttl: Option<u32>,
    /// How long after it is given the approval may be used.
    pub use_within: Option<u32>,
    /// The source of `.except(…)`, free of formatting.
    pub except: Option<&'static str>,
    /// Whether the requester is barred from signing.
    pub distinct: bool,
    /// Whether a new version of the row voids the approval.
    pub stale_on_change: bool,
    /// The labels of the fields that approvers see.
    pub shown: &'static [&'static str],
}

/// One set of approvers and how many of them must sign.
#[derive(Debug)]
pub struct ApprovalStage {
    /// A person may sign if they fit any of these.
    pub by: &'static [Clause],
    /// How many different people must sign.
    pub quorum: u16,
    /// Seconds after the request, and who else may sign from then on.
    pub escalations: &'static [(u32, &'static [Clause])],
}

/// Receives values to bind, one at a time.
pub type Values<'a> = &'a mut dyn FnMut(&dyn Bindable);

type Condition<R, I, U> = fn(&Given<'_, R, I, U>) -> Result<bool, Missing>;
type Show<R, I, U> = fn(&Given<'_, R, I, U>, Values<'_>) -> Result<(), Missing>;
type Describe<R, I, U> = fn(&Given<'_, R, I, U>, &mut Layout) -> Result<(), Missing>;
pub type Ids<'a> = &'a mut dyn FnMut(&dyn std::fmt::Display);
type Except<R, I, U> = fn(&Given<'_, R, I, U>, Ids<'_>) -> Result<(), Missing>;

/// The functions of a [`Rule`], which depend on the app's types. A rule and its code have the same
/// position in their two slices.
pub struct Code<Row, Input, Principal> {
    /// The condition.
    pub when: Option<Condition<Row, Input, Principal>>,
    /// Whether the condition only compares fields. It may then be run even for a subject whom the
    /// rule is not for.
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
    /// For a rule that reads no data.
    pub const NONE: Self =
        Self { when: None, plain: true, constants: None, show: None, except: None, fields: None };
}
