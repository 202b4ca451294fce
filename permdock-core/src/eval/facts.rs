//! What is loaded before a decision, so that deciding needs no I/O.

use std::collections::HashMap;

use crate::outcome::fields::coverage::Sent;
use crate::table::tenant_rule::ApprovalRule;

/// One relation on one row.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    /// The resource's wire name.
    pub resource: &'static str,
    /// The row's id.
    pub id: String,
    /// The relation's wire name.
    pub relation: &'static str,
}

/// The ids in a row's link fields, by the link's position.
pub type Links = Vec<Option<String>>;

/// A relation on the call's row, with that row's links. The links are part of the key, so that an
/// answer is not reused after the row has moved to another parent.
pub type Root = (Node, Links);

/// Whether the principal has a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    /// The principal has it.
    Yes,
    /// The search ended without finding the principal.
    No,
    /// The search ran into a cycle or the depth limit without finding the principal.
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
    /// Whether the principal has each stored relation that was looked up.
    pub relations: HashMap<Root, Held>,
    /// The calls counted so far against each quota.
    pub usage: HashMap<Counter, u64>,
    /// Whether the call has already been counted against its quota, which then cannot refuse it.
    pub is_counted: bool,
    /// The approval rules that each tenant has set for a permission.
    pub approval_rules: HashMap<RulesKey, Vec<ApprovalRule>>,
    /// The members of the JSON that the input was read from, if a rule restricts its fields.
    pub sent: Option<Sent>,
}
