//! Rules as plain data, which the build script prints and the reference evaluator reads.

/// Each resource's name, and whether its rows have a tenant.
pub const RESOURCES: [(&str, bool); 3] = [("invoice", true), ("ledger", true), ("notice", false)];
pub const ACTIONS: [&str; 6] = ["Read", "Edit", "Send", "Void", "List", "Create"];
pub const ROLES: [&str; 6] = ["Viewer", "Clerk", "Finance", "Admin", "Support", "Auditor"];
/// No allow names it, so a deny to it needs no condition to compile.
pub const SUSPENDED: &str = "Suspended";
pub const PLANS: [&str; 2] = ["Free", "Pro"];
pub const PURPOSES: [&str; 2] = ["outage", "fraud"];
/// Far from today, so that checks on the system clock are repeatable.
pub const INSTANTS: [(&str, u64); 2] =
    [("2000-01-01T00:00:00Z", 946_684_800), ("2200-01-01T00:00:00Z", 7_258_118_400)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Permission {
    pub resource: (&'static str, bool),
    pub action: &'static str,
}

pub fn permissions() -> impl Iterator<Item = Permission> {
    RESOURCES.into_iter().flat_map(|resource| ACTIONS.map(|action| Permission { resource, action }))
}

#[derive(Clone, Debug)]
pub enum Target {
    These(Vec<Permission>),
    Resource(&'static str),
    All,
}

impl Target {
    pub fn covers(&self, permission: Permission) -> bool {
        match self {
            Self::These(these) => these.contains(&permission),
            Self::Resource(name) => *name == permission.resource.0,
            Self::All => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Allow,
    BreakGlass(&'static str),
    Deny,
    Ask,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Grantee {
    Anyone,
    Authenticated,
    Role(&'static str),
    Plan(&'static str),
    SecondFactor,
    AnyOf(Vec<Grantee>),
    AllOf(Vec<Grantee>),
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Constant(bool),
    /// The data has all of these flags.
    Flags(u8),
    /// Panics on data with all of these flags, and is otherwise the given value.
    PanicsOn(u8, bool),
    IsAuthor,
    UserIs(u64),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub effect: Effect,
    pub target: Target,
    pub to: Option<Grantee>,
    pub when: Option<Condition>,
    pub name: Option<String>,
    pub quorum: Option<usize>,
    pub waives: Vec<String>,
    pub lifts: Vec<String>,
    pub from: Option<(&'static str, u64)>,
    pub until: Option<(&'static str, u64)>,
}
