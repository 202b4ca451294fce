//! The interface between PermDock's own crates. **Apps should not use it:** it may change in any
//! release, and those crates pin this one's exact version.
//!
//! Enforcing a call goes through it in four steps:
//!
//! 1. A [`Call`] gathers the subject, the row and the input.
//! 2. An [`Evaluation`] decides it. [`Evaluation::missing_facts`] names what must still be loaded
//!    into [`Facts`]. When the call is decided again, [`Answers`] keeps its conditions from running
//!    a second time.
//! 3. The [`Outcome`] says what to read next: the [`Grant`], a [`DeniedCall`] or a [`Proposal`].
//! 4. The other crate does what has effects: it spends, records or asks.
//!
//! The remaining names describe a policy, such as [`Resource`], [`Rule`] and [`Features`].

// This folder only lists names. It may use every folder but `codegen`.

pub use crate::approval::binding::Arguments;
pub use crate::approval::holder::holds_permission;
pub use crate::approval::joint::propose_jointly;
pub use crate::approval::part::{AnyPart, Part};
pub use crate::approval::proposal::{Carried, Proposal};
pub use crate::canonical::Bindable;
pub use crate::canonical::canonical_text;
pub use crate::decision::check::{AnyEvaluation, Scene};
pub use crate::decision::diagnose::DeniedCall;
pub use crate::eval::answers::Answers;
pub use crate::eval::call::{Call, is_timed};
pub use crate::eval::evaluation::Evaluation;
pub use crate::eval::facts::{Counter, Facts, Held, Links, Node, RulesKey};
pub use crate::eval::grant::{Grant, Metered};
pub use crate::eval::missing_facts::MissingFacts;
pub use crate::eval::walk::Outcome;
pub use crate::outcome::fields::coverage::Sent;
pub use crate::subject::held_roles::{HeldRoles, Place, custom_roles};
pub use crate::table::features::{
    Features, features, has_elevated_access, has_grant_terms, reads_approval_rules, reads_relations,
};
pub use crate::table::needs::{HeldRow, Holding};
pub use crate::table::relations::{Graph, LinkInfo};
pub use crate::table::row_id::{RowId, split_id};
pub use crate::table::rule::{Clause, Demand, Effect, RelationRef, Rule};
pub use crate::table::shape::{
    Loaded, OnCollection, OnCollectionWithInput, OnRow, OnRowWithInput, has_input, has_row,
};
pub use crate::table::vocabulary::{
    PermissionVisitor, Relation, Resource, ResourceInfo, ResourceVisitor, Shape, Target,
    permissions, tables,
};
pub use crate::util::label::{cut, is_cut, label};
pub use crate::util::unix_time::unix_seconds;
