//! What generated code calls, and nothing else does. The macros reach it as `__private`.
//! It may use every folder but `engine`.

mod checks;
mod conditions;
mod constants;
mod editor;
mod fields;
mod numbers;
mod role_enum;
mod rule_lookup;
#[cfg(feature = "sea-query")]
pub mod sql;

pub use permdock_macros::define_permissions;
pub use serde;

pub use self::checks::approvers::{
    ManyIds, OneId, check_relation_approver, check_stages, check_through, except, holder,
    relation_through,
};
pub use self::checks::grants::{
    APlanDeclaredUnderPlansInDefinePermissions, HasPlans, calls, check_alert, check_calls,
    check_fields_of_one, check_obligation, check_relation, check_word, owner, plan, relation,
};
pub use self::checks::marks::{check_assignable, check_consent, check_support_staff};
pub use self::checks::quotas::check_one_counter;
pub use self::checks::rules::{
    check_allow, check_ask, check_lifts, check_name, check_restriction, check_waives,
};
pub use self::checks::terms::{
    check_duration, check_escalation, check_quorum, check_stale_on, check_ttl, quorum, seconds,
};
pub use self::checks::validity::{check_instant, check_valid_until, instant};
pub use self::conditions::{HasContext, context, data, detail, holds, input, principal, show};
pub use self::constants::{Constant, NotPlain};
pub use self::editor::as_written;
pub use self::editor::{
    hint_all, hint_data, hint_data_user, hint_data_user_input, hint_fields, hint_ids,
};
pub use self::fields::{AlwaysPresent, Field, SingleRole, optional_name, same_id, same_tenant};
pub use self::numbers::count;
pub use self::role_enum::implement_role;
pub use self::role_enum::{PlanClaims, unknown_role};
pub use self::rule_lookup::{
    Carries, CheckedTarget, Itself, Lookup, OwnedByOnlyOnePolicyFunction, Unowned, is_target,
    shared,
};
pub use crate::condition::given::Missing;
pub use crate::eval::activation::Activation;
pub use crate::serde_internals::{Input, NotReadable, NotWritten, Owner, Path, Reader};
pub use crate::table::needs::{Needs, needs};
pub use crate::table::relations::{Graph, LinkInfo, RelationInfo};
pub use crate::table::roles::{Claim, Claims, Kind, RoleInfo};
pub use crate::table::row_id::{RowId, join_id};
pub use crate::table::rule::{
    Approval, ApprovalStage, AssuranceTerms, Clause, Code, Demand, Duty, Effect, Glass, Limit,
    Origin, RelationRef, Rule, User, Validity, Values,
};
pub use crate::table::shape::{OnCollection, OnCollectionWithInput, OnRow, OnRowWithInput};
#[cfg(feature = "sea-query")]
pub use crate::table::vocabulary::ColumnsOf;
pub use crate::table::vocabulary::{
    CodeOf, Elevation, GivenOf, Permission, PermissionInfo, PermissionVisitor, Policy,
    PrincipalNames, PrincipalOf, Relation, Resource, ResourceInfo, ResourceVisitor, RoleOf,
    RowNames, Target, Wildcard,
};
