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

// From the bottom up: a folder imports only from those that are listed before it. So the "folders
// below" one are those that come earlier here.
mod util;

mod serde_internals;

mod canonical;
mod condition;
mod outcome;

mod table;

mod subject;

mod eval;

mod approval;

mod decision;

#[cfg(feature = "catalog")]
pub mod catalog;
#[cfg(feature = "sea-query")]
pub mod filter;
pub mod syntax;
#[cfg(feature = "testing")]
pub mod testing;

#[doc(hidden)]
pub mod codegen;
pub mod engine;

pub use approval::signers::{NamedRelation, NamedUser, RequiredSignIn, Signers};
pub use approval::terms::{Approvers, Escalation, NamedRow, Stage};
pub use approval::token::{InvalidToken, Token};
#[doc(hidden)]
pub use codegen as __private;
pub use decision::actions::{Actions, Availabilities, Availability, RowActions};
pub use decision::check::Check;
pub use decision::informed::Informed;
pub use decision::report::Report;
pub use decision::trace::{RuleRef, Skipped, Trace};
pub use decision::{ApprovalRequired, Decision, Denied, Explained, Granted};
pub use eval::activation::Activation;
pub use outcome::denial::{ApprovalFailure, Denial, Detail, Reason};
pub use outcome::fields::Fields;
pub use outcome::fields::redacted::Redacted;
pub use outcome::obligation::{Obligation, Quota};
pub use outcome::problem::Problem;
pub use permdock_macros::policy;
pub use subject::Subject;
pub use subject::actor::Actor;
pub use subject::assurance::Assurance;
pub use subject::custom_role::{Assignable, CustomRole, InvalidCustomRole};
pub use subject::identity::{Caller, Identity};
pub use subject::membership::{Membership, Via};
pub use subject::token_claims::TokenClaims;
pub use table::needs::{CoversWholeRow, NeedsNoFacts};
pub use table::roles::UnknownRole;
pub use table::shape::Args;
pub use table::tenant_rule::{ApprovalRule, Compare, Comparison, InvalidApprovalRule};
pub use table::vocabulary::{Permission, Policy, Wildcard};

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
