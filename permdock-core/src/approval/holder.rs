//! `holder(permission)`, as an approver.

use crate::eval::call::Call;
use crate::eval::evaluation::outcome;
use crate::eval::walk::Outcome;
use crate::subject::Subject;
use crate::table::rule::{Clause, Demand, Rule};
use crate::table::vocabulary::{Permission, PermissionVisitor, Policy, Resource, ResourceVisitor};
use crate::util::const_fn::each;

/// Whether the permission of this key is granted to `subject` without a row or an input.
pub fn holds_permission<V: Policy>(subject: &Subject<V>, key: &str, now: i64) -> bool {
    let mut search = Search { subject, key, now, held: false };
    // The search generates code for every permission, so it is compiled only into policies that use
    // `holder(…)`.
    if const { names_holders::<V>() } {
        V::each_resource(&mut search);
    }
    search.held
}

struct Search<'a, V: Policy> {
    subject: &'a Subject<V>,
    key: &'a str,
    now: i64,
    held: bool,
}

impl<V: Policy> ResourceVisitor<V> for Search<'_, V> {
    fn visit<R: Resource<Policy = V>>(&mut self) {
        R::each_permission(self);
    }
}

impl<R: Resource> PermissionVisitor<R> for Search<'_, R::Policy> {
    fn visit<P: Permission<Resource = R, Policy = R::Policy, Row = R::Row>>(&mut self) {
        self.held |= P::KEY == self.key
            && outcome(Call::<P>::bare(self.subject, || self.now)) == Outcome::Granted;
    }
}

const fn names_holders<V: Policy>() -> bool {
    let mut found = table_names_holders(V::RULES);
    each!(resource in V::COVERS => {
        found |= table_names_holders(resource.rules);
        each!(permission in resource.permissions => {
            found |= table_names_holders(permission.rules);
        });
    });
    found
}

const fn table_names_holders(rules: &[Rule]) -> bool {
    const fn any(clauses: &[Clause]) -> bool {
        each!(clause in clauses => {
            each!(demand in clause.demands => {
                if matches!(demand, Demand::Holder(_)) {
                    return true;
                }
            });
        });
        false
    }

    let mut found = false;
    each!(rule in rules => {
        if let Some(approval) = rule.approval {
            each!(stage in approval.stages => {
                found |= any(stage.by);
                each!(escalation in stage.escalations => {
                    found |= any(escalation.1);
                });
            });
        }
    });
    found
}
