//! Which of a tenant's approval rules apply to a call.

use serde_json::Value;

use super::call::Call;
use super::matcher::Matcher;
use crate::table::tenant_rule::{ApprovalRule, Comparison};
use crate::table::vocabulary::{Permission, Policy, Resource};

/// The tenant that a call concerns: its row's or its input's, else the principal's.
pub(crate) fn tenant_of<P: Permission>(call: Call<'_, P>) -> Option<String> {
    let of_row = call.row.and_then(|row| P::Resource::names(row).tenant);
    // The principal's tenant counts only for a member. Otherwise a caller could put requests in any
    // tenant's inbox.
    let of_principal =
        || P::Policy::names(call.subject.principal()?).tenant.filter(|_| Matcher::of(call).member);
    (of_row.map(ToString::to_string))
        .or_else(|| call.input_tenant())
        .or_else(|| of_principal().map(ToString::to_string))
}

/// The tenant's rules whose comparisons hold for this call, or `None` if they were not loaded.
pub(crate) fn applicable_rules<'a, P: Permission>(
    call: Call<'a, P>,
) -> Option<Vec<&'a ApprovalRule>> {
    if const { P::RULE_FIELDS.is_none() } {
        return Some(Vec::new());
    }
    let labels = P::RULE_FIELDS?;
    let rules = call.facts?.approval_rules.get(&(tenant_of(call), P::KEY))?;
    let mut values: Vec<Option<Value>> = Vec::new();
    if !rules.is_empty() {
        // The error is ignored, since a comparison with a missing value holds, and so asks for
        // approval.
        _ = P::rule_fields(&call.given(), &mut |value| {
            let mut json = Vec::new();
            values.push(
                value
                    .write_canonical(&mut json)
                    .ok()
                    .and_then(|()| serde_json::from_slice(&json).ok()),
            );
        });
    }
    let holds = |comparison: &Comparison| {
        let position = labels.iter().position(|label| *label == comparison.field);
        comparison.holds(position.and_then(|position| values.get(position)?.as_ref()))
    };
    Some(rules.iter().filter(|rule| rule.when.iter().all(holds)).collect())
}
