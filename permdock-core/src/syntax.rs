//! What a rule inside [`#[policy]`](crate::policy) can say.
//!
//! The macro reads these calls and compiles them into a static table. They need no import and
//! are never run: they exist for this reference, and for your editor's completion.
//!
//! ```
//! # use permdock_core::prelude::*;
//! # struct User { id: u64, roles: Vec<Role> }
//! # struct Payout { id: u64, revision: u32, amount: u64, frozen: bool }
//! # define_permissions! {
//! #     principal: User { id: id, roles: roles },
//! #     roles: [Clerk, Finance, Cfo],
//! #     payout: Payout { id: id, version: revision, actions: [Read, Release] },
//! # }
//! #[policy]
//! fn payouts() {
//!     allow([payout::Read, payout::Release]).to(any_of([Role::Clerk, Role::Finance]));
//!     deny(payout::Release).when(|payout, _| payout.frozen).named("frozen");
//!     ask(payout::Release)
//!         .when(|payout, _| payout.amount > 1_000)
//!         .named("large")
//!         .approval(by(Role::Finance).quorum(2).stale_on(ResourceChange).show([amount]));
//!     allow(payout::Release).to(Role::Cfo).waives("large");
//! }
//! ```
#![allow(unused_variables, reason = "the parameters are named for the reader")]

use std::marker::PhantomData;

/// One statement of a policy, about the permission or wildcard `P`.
pub struct Rule<P>(PhantomData<P>);

/// Grants a permission, an array of them, or a wildcard. Needs [`to`](Rule::to).
pub fn allow<P>(permissions: P) -> Rule<P> {
    Rule(PhantomData)
}

/// Refuses, whatever allows match. Only a [`break_glass`] that names it lifts it.
pub fn deny<P>(permissions: P) -> Rule<P> {
    Rule(PhantomData)
}

/// Adds an approval to calls that an `allow` grants. It never grants by itself.
pub fn ask<P>(permissions: P) -> Rule<P> {
    Rule(PhantomData)
}

/// An `allow` for emergencies. It applies only to a subject who calls
/// [`break_glass`](crate::Subject::break_glass) with a reason, and alone can lift a `deny`.
///
/// Needs [`to`](Rule::to) and [`purposes`](Rule::purposes).
pub fn break_glass<P>(permissions: P) -> Rule<P> {
    Rule(PhantomData)
}

impl<P> Rule<P> {
    /// Whom the rule is for: a role, [`authenticated`], [`anyone`], [`plan`], [`assurance`],
    /// [`relation`], [`any_of`] or [`all_of`].
    /// Without it, a `deny` or an `ask` is for everyone.
    pub fn to<G>(self, grantee: G) -> Self {
        self
    }

    /// A condition: `|data, user| …`, or `|row, user, input| …` on a row action with an input.
    /// A fourth parameter is the request context.
    ///
    /// `data` is the row, or a collection action's input. If the condition panics, or reads a
    /// user when there is none, an `allow` does not match, and a `deny` or an `ask` does.
    pub fn when<F>(self, condition: F) -> Self {
        self
    }

    /// Names the rule, for denials and for [`waives`](Rule::waives).
    pub fn named(self, name: &str) -> Self {
        self
    }

    /// Holds a matching call until people approve it. Starts from [`human`], [`by`], [`all`] or
    /// [`sequential`].
    pub fn approval(self, approval: Approval) -> Self {
        self
    }

    /// Lifts the approval of the rule with this name, or of each in an array, when this `allow`
    /// matches.
    pub fn waives<N>(self, names: N) -> Self {
        self
    }

    /// The rule is in force from this instant, such as `"2027-03-01T00:00:00Z"`.
    pub fn valid_from(self, instant: &str) -> Self {
        self
    }

    /// The rule is in force before this instant.
    pub fn valid_until(self, instant: &str) -> Self {
        self
    }

    /// The allow covers only these fields: of the input if there is one, else of the row.
    pub fn fields<F>(self, fields: F) -> Self {
        self
    }

    /// The allow covers only so many calls. See [`quota`].
    pub fn limit(self, quota: Quota) -> Self {
        self
    }

    /// What the handler owes when the allow matches: `"watermark"`, `("name", detail)` with any
    /// `Serialize` detail, [`notify`], [`review`], or an array of those.
    pub fn obligations<O>(self, obligations: O) -> Self {
        self
    }

    /// The purposes for which the glass may be broken.
    pub fn purposes<N>(self, purposes: N) -> Self {
        self
    }

    /// The names of the denies that breaking the glass lifts.
    pub fn lifts<N>(self, names: N) -> Self {
        self
    }
}

/// Some set of subjects.
pub struct Grantee(());

/// Every principal of the tenant.
pub fn authenticated() -> Grantee {
    Grantee(())
}

/// Everybody, also anonymous callers and other tenants.
pub fn anyone() -> Grantee {
    Grantee(())
}

/// Whoever fits at least one item of the array.
pub fn any_of<A>(array: A) -> Grantee {
    Grantee(())
}

/// Whoever fits every item of the array.
pub fn all_of<A>(array: A) -> Grantee {
    Grantee(())
}

/// Whoever has this `Plan`, or one that inherits it.
pub fn plan<T>(plan: T) -> Grantee {
    Grantee(())
}

/// Whoever has this relation to the row, such as `doc::Editor`.
pub fn relation<R>(relation: R) -> Grantee {
    Grantee(())
}

/// Whoever signed in this strongly: `assurance(amr("mfa").max_age("5m"))`.
pub fn assurance(terms: SignIn) -> Grantee {
    Grantee(())
}

/// The terms of [`assurance`].
pub struct SignIn(());

macro_rules! sign_in {
    ($(#[$doc:meta] $name:ident,)*) => {$(
        #[$doc]
        pub fn $name<V>(value: V) -> SignIn {
            SignIn(())
        }

        impl SignIn {
            #[$doc]
            pub fn $name<V>(self, value: V) -> Self {
                self
            }
        }
    )*};
}

sign_in! {
    /// The authentication class is this one, or one of this array.
    acr,
    /// The authentication methods include this one, or all of this array.
    amr,
    /// The sign-in is at most this old, such as `"5m"`.
    max_age,
}

/// The terms of [`Rule::limit`].
pub struct Quota(());

/// At most `calls` in each fixed window, such as `"1h"`, for each principal.
pub fn quota<N>(calls: N, window: &str) -> Quota {
    Quota(())
}

impl Quota {
    /// Grants past the count, with the obligation `over-limit`.
    pub fn soft(self) -> Self {
        self
    }

    /// Adds the obligation `near-limit` from this call of a window on.
    pub fn alert_at<N>(self, calls: N) -> Self {
        self
    }

    /// Counts the whole tenant's calls together.
    pub fn per_tenant(self) -> Self {
        self
    }
}

/// A built-in obligation.
pub struct Duty(());

/// The obligation to tell someone.
pub fn notify() -> Duty {
    Duty(())
}

/// The obligation to have the call reviewed afterwards.
pub fn review() -> Duty {
    Duty(())
}

/// One approver, by id.
pub struct User(());

/// The approver with this id, from the requester's issuer.
pub fn user(id: &str) -> User {
    User(())
}

impl User {
    /// Names the approver's issuer, where it may differ from the requester's.
    pub fn issuer(self, issuer: &str) -> Self {
        self
    }
}

/// The terms of an approval. Numbers and durations may be consts.
pub struct Approval(());

/// Approval by any other person of the tenant.
pub fn human() -> Approval {
    Approval(())
}

/// Approval by a role, a [`user`], a [`holder`], a [`relation`], [`assurance`], [`any_of`] or
/// [`all_of`].
pub fn by<A>(approvers: A) -> Approval {
    Approval(())
}

/// Every stage of the array, in any order. A stage is a [`by`] or a [`human`], with its own
/// `quorum` and `escalate`. One person never completes two.
pub fn all<S>(stages: S) -> Approval {
    Approval(())
}

/// Like [`all`], but a stage opens only when the one before it is complete.
pub fn sequential<S>(stages: S) -> Approval {
    Approval(())
}

/// The approvers who are granted this permission without a row, custom roles included.
pub fn holder<P>(permission: P) -> Grantee {
    Grantee(())
}

impl Grantee {
    /// For a [`relation`] approver: the links from the call's row to the one that the relation is
    /// on, as in `relation(report::Approver).through([report])`.
    pub fn through<L>(self, links: L) -> Self {
        self
    }
}

/// The argument of [`Approval::stale_on`].
pub struct ResourceChange;

impl Approval {
    /// How many different people must sign. The default is 1.
    pub fn quorum<N>(self, people: N) -> Self {
        self
    }

    /// How long the request stays open, such as `"30m"`. At most the `approval_window`.
    pub fn ttl(self, duration: &str) -> Self {
        self
    }

    /// Lets `approvers` sign too, once the request has waited this long. On [`all`] or
    /// [`sequential`], they may sign for any open stage.
    pub fn escalate<A>(self, after: &str, approvers: A) -> Self {
        self
    }

    /// How long an approved request may be used, counted from its last signature.
    pub fn use_within(self, duration: &str) -> Self {
        self
    }

    /// Who may not sign, whoever asks: `|payout| payout.author`. It gives an id, an `Option` or a
    /// `Vec` of ids, or an array of those.
    pub fn except<F>(self, ids: F) -> Self {
        self
    }

    /// Voids the approval when the row's `version` changes.
    pub fn stale_on(self, event: ResourceChange) -> Self {
        self
    }

    /// With `false`, lets the principal confirm their own call.
    pub fn distinct(self, distinct: bool) -> Self {
        self
    }

    /// The fields that approvers see, at most 8: `[amount, payee.name, input.note]`.
    ///
    /// Their whole values are bound, so what the approver saw is what runs.
    pub fn show<F>(self, fields: F) -> Self {
        self
    }
}
