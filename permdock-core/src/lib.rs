//! Write an authorization policy in Rust, have the compiler check it, and decide with it in
//! nanoseconds. This crate is pure: no I/O, async runtime or web framework.
//!
//! ```
//! use permdock_core::prelude::*;
//!
//! struct User { id: u64, org: u64, roles: Vec<String> }
//! struct Post { id: u64, org: u64, author: u64 }
//!
//! define_permissions! {
//!     principal: User { id: id, tenant: org, roles: roles },
//!     roles: [Reader, Writer: Reader, Editor: Reader],
//!     post: Post { id: id, tenant: org, actions: [Read, Publish] },
//! }
//!
//! #[policy]
//! fn posts() {
//!     allow(post::Read).to(Role::Reader);
//!     allow(post::Publish)
//!         .to(Role::Writer)
//!         .when(|post, user| post.author == user.id)
//!         .approval(by(Role::Editor));
//! }
//!
//! let ann = Subject::new(User { id: 1, org: 7, roles: vec!["writer".into()] });
//! let post = Post { id: 40, org: 7, author: 1 };
//! assert!(ann.can(post::Read, &post));
//! assert!(matches!(ann.decide(post::Publish, &post), Decision::ApprovalRequired(_)));
//! ```
//!
//! [`define_permissions!`] declares the vocabulary and [`syntax`] lists what a rule can say.
//! [`Subject::can`] and [`Subject::decide`] only answer; `permdock-approvals` enforces.

// docs.rs builds with nightly, which marks each item with the feature that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod actor;
mod answers;
mod assurance;
#[cfg(feature = "catalog")]
pub mod catalog;
mod custom_role;
mod decision;
mod denial;
mod each;
mod elevation;
#[cfg(feature = "sea-query")]
pub mod filter;
mod holder;
mod identity;
mod informed;
mod instant;
mod label;
mod membership;
mod obligation;
mod problem;
mod report;
mod signers;
mod subject;
pub mod syntax;
mod tenant_rule;
mod terms;
#[cfg(feature = "testing")]
pub mod testing;
mod text;
mod tightening;
mod token;
mod trace;

// Mostly public through `__private` alone, where a name explains most fields.
#[allow(missing_docs)]
mod binding;
#[allow(missing_docs)]
mod call;
#[allow(missing_docs)]
mod canonical;
#[allow(missing_docs)]
mod check;
#[allow(missing_docs)]
mod circumstances;
#[allow(missing_docs)]
mod diagnose;
#[allow(missing_docs)]
mod evaluate;
#[allow(missing_docs)]
mod facts;
#[allow(missing_docs)]
mod features;
#[allow(missing_docs)]
mod fields;
#[allow(missing_docs)]
mod grant;
#[allow(missing_docs)]
mod graph;
#[allow(missing_docs)]
mod needs;
#[allow(missing_docs)]
mod proposal;
#[allow(missing_docs)]
mod roles;
#[allow(missing_docs)]
mod rule;
#[allow(missing_docs)]
mod shape;
#[allow(missing_docs)]
mod standing;
#[allow(missing_docs)]
mod support;
#[allow(missing_docs)]
mod tenure;
#[cfg(feature = "sea-query")]
#[allow(missing_docs)]
mod translation;
#[allow(missing_docs)]
mod vocabulary;
#[allow(missing_docs)]
mod walk;
#[allow(missing_docs)]
mod wanted;

pub use actor::Actor;
pub use assurance::Assurance;
pub use check::Check;
pub use custom_role::{CustomRole, InvalidCustomRole};
pub use decision::{ApprovalRequired, Decision, Denied, Explained, Granted};
pub use denial::{ApprovalFailure, Denial, Detail, Reason};
pub use elevation::Activation;
pub use fields::{Fields, Redacted};
pub use identity::{Caller, Identity};
pub use informed::Informed;
pub use membership::{Membership, Via};
pub use needs::{CoversWholeRow, NeedsNoFacts};
pub use obligation::{Obligation, Quota};
pub use permdock_macros::policy;
pub use problem::Problem;
pub use report::Report;
pub use shape::Args;
pub use signers::{NamedRelation, NamedUser, RequiredSignIn, Signers};
pub use subject::Subject;
pub use support::UnknownRole;
pub use tenant_rule::{ApprovalRule, Compare, Comparison, InvalidApprovalRule};
pub use terms::{Approvers, Escalation, Stage};
pub use token::{InvalidToken, Token};
pub use trace::{RuleRef, Skipped, Trace};
pub use vocabulary::{Permission, Policy};

/// Declares principals, roles, resources and their actions.
///
/// Generates, where it stands, one module per resource with one type per action, the `Role`
/// enum, the `Subject` alias, and `All`: the wildcard for every permission, which also names
/// the policy in types such as `PermDock<All>`.
///
/// ```
/// # use permdock_core::prelude::*;
/// # struct User { id: u64, org: u64, roles: Vec<Role> }
/// # struct Invoice { id: u64, org: u64, revision: u32 }
/// # #[derive(serde::Serialize)] struct Change { total: u64 }
/// # #[derive(serde::Serialize)] struct NewInvoice { org: u64 }
/// define_permissions! {
///     principal: User { id: id, tenant: org, roles: roles },
///     roles: [Viewer, Clerk: Viewer, #[name = "org:admin"] Admin: Clerk],
///     approval_window: "2d",
///
///     /// A bill sent to a customer.
///     invoice: Invoice {
///         id: id,
///         tenant: org,
///         version: revision,
///         actions: [Read, Update(Change)],
///         collection: [List, Create(NewInvoice { tenant: org })],
///     },
///     report { collection: [Export] },
/// }
/// ```
#[macro_export]
macro_rules! define_permissions {
    ($($vocabulary:tt)*) => {
        $crate::__private::define_permissions! { ($crate) $($vocabulary)* }
    };
}

/// What a policy and its callers import.
pub mod prelude {
    // `#[policy]` reaches this crate by this name, also when the dependency is renamed.
    #[doc(hidden)]
    pub use crate as permdock_core;
    pub use crate::{
        Actor, Assurance, Check, Decision, Membership, Reason, define_permissions, policy,
    };
}

/// For the other PermDock crates.
#[doc(hidden)]
pub mod engine {
    pub use crate::__private::*;
}

/// For the macros and the other PermDock crates, which pin this crate's exact version.
#[doc(hidden)]
pub mod __private {
    pub use permdock_macros::define_permissions;
    pub use serde;

    pub use crate::answers::Answers;
    pub use crate::binding::Arguments;
    pub use crate::call::{Call, is_timed};
    pub use crate::canonical::{Bindable, Unbindable, canonical_text};
    pub use crate::check::{AnyCall, Scene};
    pub use crate::circumstances::Circumstances;
    pub use crate::diagnose::{Refused, is_addressed};
    pub use crate::elevation::{Activation, elevated};
    pub use crate::evaluate::{Evaluation, outcome, outcome_noting};
    pub use crate::facts::*;
    pub use crate::features::*;
    pub use crate::fields::{Input, Layout, NotReadable, NotWritten, Owner, Path, Reader, Sent};
    #[cfg(feature = "sea-query")]
    pub use crate::filter::generated as sql;
    pub use crate::grant::{Grant, Metered};
    pub use crate::graph::*;
    pub use crate::holder::holds_permission;
    pub use crate::instant::unix_seconds;
    pub use crate::label::{cut, is_cut, label};
    pub use crate::needs::{HeldRow, Holding, Needs, needs};
    pub use crate::proposal::{Carried, Proposal, Unproposable, concerned_tenant, propose};
    pub use crate::roles::*;
    pub use crate::rule::*;
    pub use crate::shape::*;
    pub use crate::support::*;
    pub use crate::tenure::{Place, Tenure};
    pub use crate::vocabulary::*;
    pub use crate::walk::Outcome;
    pub use crate::wanted::Wanted;
}
