//! The format. Unknown members are refused, since skipping one could hide a wider policy.

use std::collections::{BTreeMap, BTreeSet};

pub use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

pub use super::set::Set;

pub type Names = Set<String>;
/// For each meaning, such as `tenant`, the field of the app's struct that has it.
pub type FieldMap = BTreeMap<String, String>;

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares objects whose members after `..` are left out while they have their default.
macro_rules! objects {
    ($(
        $(#[$about:meta])*
        $name:ident { $($required:ident: $required_type:ty,)* .. $($optional:ident: $optional_type:ty,)* }
    )*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        pub struct $name {
            $(
                #[doc(hidden)]
                pub $required: $required_type,
            )*
            $(
                #[doc(hidden)]
                #[serde(default, skip_serializing_if = "is_unset")]
                pub $optional: $optional_type,
            )*
        }
    )*};
}

objects! {
    /// Everything that a policy declares: roles, permissions and rules, and an app's routes.
    Catalog {
        permdock_catalog: u64,
        approval_window_seconds: u32,
        principal: FieldMap,
        ..
        roles: BTreeMap<String, Role>,
        plans: BTreeMap<String, Role>,
        rules: Set<Rule>,
        resources: BTreeMap<String, Resource>,
        routes: BTreeSet<Route>,
    }

    /// A role or a plan, with all that it inherits at any depth.
    Role { .. description: String, global: bool, inherits: Names, }

    /// Its `rules` are those of its wildcard. A relation lists the ways to come by it.
    Resource {
        ..
        description: String,
        hidden: bool,
        fields: FieldMap,
        links: BTreeMap<String, String>,
        relations: BTreeMap<String, Names>,
        rules: Set<Rule>,
        permissions: BTreeMap<String, Box<Permission>>,
    }

    Permission {
        scope: String,
        ..
        description: String,
        row: bool,
        input: bool,
        input_fields: FieldMap,
        read_only: bool,
        assignable_as: Option<String>,
        tenant_rules: Option<Names>,
        elevation: Option<Elevation>,
        rules: Set<Rule>,
    }

    Elevation { role: String, longest_seconds: u32, .. support: bool, }

    /// Each of its `constants` has its value as JSON text, so that no number is rounded.
    Rule {
        effect: Effect,
        to: Set<Who>,
        ..
        name: Option<String>,
        when: Option<String>,
        constants: BTreeMap<String, String>,
        valid_from_utc: Option<DateTime>,
        valid_until_utc: Option<DateTime>,
        break_glass: Option<Glass>,
        approval: Option<Box<Approval>>,
        waives: Names,
        fields: Option<Names>,
        quota: Option<Quota>,
        obligations: Names,
    }

    /// Requirements that must all hold. `authenticated` is written when there is no other.
    Who {
        ..
        anyone: bool,
        authenticated: bool,
        roles: Names,
        plans: Names,
        relations: Names,
        holders: Names,
        users: Set<User>,
        assurance: Set<SignIn>,
    }

    User { id: String, .. issuer: Option<String>, }

    SignIn { .. acr: Names, amr: Names, max_age_seconds: Option<u32>, }

    Glass { purposes: Names, .. lifts: Names, }

    Quota { count: u32, window_seconds: u32, .. soft: bool, alert_at: Option<u32>, per_tenant: bool, }

    Approval {
        stages: Vec<Stage>,
        distinct: bool,
        ..
        sequential: bool,
        ttl_seconds: Option<u32>,
        use_within_seconds: Option<u32>,
        except: Option<String>,
        stale_on_change: bool,
        show: Names,
    }

    Stage { by: Set<Who>, quorum: u16, .. escalations: Set<Escalation>, }

    Escalation { after_seconds: u32, to: Set<Who>, .. }

    Route { path: String, method: String, access: Access, .. }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    Allow,
    Ask,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub enum Access {
    Public,
    Permission(String),
    /// Routes that PermDock serves, such as `approvals`.
    OwnRules(String),
    /// All of `before` are checked before the handler, which must pass one of `inside` itself.
    Checked {
        #[serde(default, skip_serializing_if = "is_unset")]
        before: Names,
        #[serde(default, skip_serializing_if = "is_unset")]
        inside: Names,
    },
    /// The permission is decided and recorded, and nothing is refused.
    Observed(String),
}
