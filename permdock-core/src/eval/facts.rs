//! What the handle loads before a decision.

use std::collections::HashMap;

use crate::outcome::fields::coverage::Sent;
use crate::table::tenant_rule::ApprovalRule;

/// One relation on one row.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub resource: &'static str,
    pub id: String,
    pub relation: &'static str,
}

/// The ids in a row's link fields, by the link's position.
pub type Links = Vec<Option<String>>;

/// A relation on a row at hand. With its links, so that a moved row is another question.
pub type Root = (Node, Links);

/// Whether the principal has a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    Yes,
    No,
    /// The search met a cycle or a limit, and not the principal.
    Unresolved,
}

/// One quota's count in one window.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Counter {
    /// Names the permission, the window's length and whose calls are counted.
    pub key: String,
    /// When the window ends, in Unix seconds.
    pub resets_at: i64,
}

/// A tenant, and a permission's key.
pub type RulesKey = (Option<String>, &'static str);

/// Facts about one subject. What is not here fails closed.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub relations: HashMap<Root, Held>,
    pub usage: HashMap<Counter, u64>,
    /// The call has been counted against its quota already, so that cannot refuse it.
    pub is_counted: bool,
    pub approval_rules: HashMap<RulesKey, Vec<ApprovalRule>>,
    /// What the call's input was read from, if its fields may be restricted.
    pub sent: Option<Sent>,
}
