//! Approval rules that a tenant sets at run time.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::vocabulary::Policy;

const EXACT_FLOATS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// An approval that a tenant adds to a permission marked `#[tenant_rules(fields)]`.
///
/// It acts like an `ask` that nothing waives, so it can only tighten the compiled policy.
///
/// ```
/// # use permdock_core::{ApprovalRule, Compare};
/// let rule = ApprovalRule::new("payment.send").when("amount", Compare::Gt, 1_000).by(["finance"]);
/// assert_eq!(
///     serde_json::to_string(&rule)?,
///     r#"{"permission":"payment.send","when":[{"field":"amount","is":"gt","value":1000}],"by":["finance"],"quorum":1}"#,
/// );
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct ApprovalRule {
    /// The permission's key.
    pub permission: String,
    /// It applies when all of these hold.
    #[serde(default)]
    pub when: Vec<Comparison>,
    /// Approvers hold any of these roles. With none here or in the next field, they are any other
    /// people of the tenant.
    #[serde(default)]
    pub by: Vec<String>,
    /// The names of the tenant's custom roles whose holders may approve too.
    #[serde(default, rename = "byCustomRoles", skip_serializing_if = "Vec::is_empty")]
    pub by_custom_roles: Vec<String>,
    /// How many different people must sign.
    #[serde(default = "one")]
    pub quorum: u16,
}

fn one() -> u16 {
    1
}

/// One condition of an [`ApprovalRule`]. If the two sides are not of one kind, it holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Comparison {
    /// One of the fields in the permission's mark.
    pub field: String,
    /// How the field compares with the value.
    pub is: Compare,
    /// A number; or, for `eq` and `ne`, a string, a boolean or null.
    pub value: Value,
}

/// The operators of a [`Comparison`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compare {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `>`
    Gt,
    /// `>=`
    Ge,
    /// `<`
    Lt,
    /// `<=`
    Le,
}

/// Why an [`ApprovalRule`] does not fit the policy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidApprovalRule {
    /// The permission is unknown, or has no `#[tenant_rules]`.
    #[error("{0:?} is not a permission that takes approval rules")]
    Permission(String),
    /// The field is not in the permission's mark.
    #[error("rules cannot read the field {0:?}; they can read {1:?}")]
    Field(String, &'static [&'static str]),
    /// The value does not suit its operator.
    #[error(
        "the value for {0:?} must be a number, or for `eq` and `ne` a string, a boolean or null"
    )]
    Value(String),
    /// The role is not declared.
    #[error("{0:?} is not a declared role")]
    Role(String),
    /// The quorum is 0.
    #[error("a quorum must be at least 1")]
    Quorum,
}

impl ApprovalRule {
    /// Every call of this permission needs one other person.
    pub fn new(permission: impl Into<String>) -> Self {
        Self {
            permission: permission.into(),
            when: Vec::new(),
            by: Vec::new(),
            by_custom_roles: Vec::new(),
            quorum: 1,
        }
    }

    /// Adds a condition.
    pub fn when(mut self, field: impl Into<String>, is: Compare, value: impl Into<Value>) -> Self {
        self.when.push(Comparison { field: field.into(), is, value: value.into() });
        self
    }

    /// Approvers hold any of these roles: `Role`s, or names.
    pub fn by(self, roles: impl IntoIterator<Item: ToString>) -> Self {
        Self { by: roles.into_iter().map(|role| role.to_string()).collect(), ..self }
    }

    /// How many different people must sign.
    pub fn quorum(self, quorum: u16) -> Self {
        Self { quorum, ..self }
    }

    /// Call it before saving a rule: while one that fails here is loaded, its permission cannot run.
    pub fn validate<V: Policy>(&self) -> Result<(), InvalidApprovalRule> {
        let mut permissions = V::COVERS.iter().flat_map(|resource| resource.permissions);
        let fields = permissions
            .find(|known| known.key == self.permission)
            .and_then(|known| known.rule_fields);
        let fields =
            fields.ok_or_else(|| InvalidApprovalRule::Permission(self.permission.clone()))?;
        for Comparison { field, is, value } in &self.when {
            let is_scalar = !value.is_array() && !value.is_object();
            if !fields.contains(&field.as_str()) {
                return Err(InvalidApprovalRule::Field(field.clone(), fields));
            } else if !(value.is_number() || is_scalar && matches!(is, Compare::Eq | Compare::Ne)) {
                return Err(InvalidApprovalRule::Value(field.clone()));
            }
        }
        match self.by.iter().find(|role| V::position_of(role, false).is_none()) {
            Some(role) => Err(InvalidApprovalRule::Role(role.clone())),
            None if self.quorum == 0 => Err(InvalidApprovalRule::Quorum),
            None => Ok(()),
        }
    }
}

impl Comparison {
    /// What cannot be compared fails closed.
    pub(crate) fn holds(&self, actual: Option<&Value>) -> bool {
        let equality = matches!(self.is, Compare::Eq | Compare::Ne);
        let order = match (actual, &self.value) {
            (Some(Value::Number(own)), Value::Number(other)) => {
                match own.as_i128().zip(other.as_i128()) {
                    Some((own, other)) => Some(own.cmp(&other)),
                    None => own
                        .as_f64()
                        .zip(other.as_f64())
                        // Up here, different numbers can round to the same float.
                        .filter(|(own, other)| own != other || own.abs() < EXACT_FLOATS)
                        .and_then(|(own, other)| own.partial_cmp(&other)),
                }
            }
            (Some(own), other)
                if equality
                    && (own.is_null()
                        || other.is_null()
                        || std::mem::discriminant(own) == std::mem::discriminant(other)) =>
            {
                Some(if own == other { Ordering::Equal } else { Ordering::Less })
            }
            _ => None,
        };
        order.is_none_or(|order| match self.is {
            Compare::Eq => order.is_eq(),
            Compare::Ne => order.is_ne(),
            Compare::Gt => order.is_gt(),
            Compare::Ge => order.is_ge(),
            Compare::Lt => order.is_lt(),
            Compare::Le => order.is_le(),
        })
    }
}
