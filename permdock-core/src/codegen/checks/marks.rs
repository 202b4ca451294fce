//! Compile-time checks that an action's rules fit its marks.

use super::rules::{RuleKind, crosses_tenants, reaches};
use crate::table::roles::has_role;
use crate::table::rule::{Clause, Effect, Rule};
use crate::table::vocabulary::{Policy, Target, tables};
use crate::util::const_fn::{each, require};

#[track_caller]
pub const fn check_assignable<T: Target>(role: u16) {
    let holds = T::Policy::ROLES[role as usize].holds;
    each!(rules in &tables::<T>() => {
        each!(rule in rules => {
            each!(clause in rule.to => {
                let mut fits = matches!(rule.effect, Effect::Allow);
                each!(needed in clause.roles => {
                    fits &= has_role(holds, *needed);
                });
                if fits || rule.broken {
                    return;
                }
            });
        });
    });
    require(
        false,
        "no `allow` of this permission is for this role, so a custom role would get nothing; name a role that has it",
    );
}

/// Consent is an approval that every call needs, and that nothing can waive.
#[track_caller]
pub const fn check_consent<T: Target>() {
    each!(rule in T::RULES => {
        let always = rule.condition.is_none() && rule.validity.is_none() && matches!(rule.to, [Clause { anyone: true, .. }]);
        let binding = rule.name.is_none() && matches!(rule.approval, Some(approval) if approval.distinct);
        if rule.broken || matches!(rule.effect, Effect::Ask) && always && binding {
            return;
        }
    });
    require(
        !reaches::<T>(RuleKind::Allow) || matches!(T::WIDER[1], [Rule { broken: true, .. }, ..]),
        "support access needs the tenant's consent; add `ask(…).approval(by(Role::…))` for this permission, with no `.to`, `.when`, `.named` or `.distinct(false)`",
    );
}

/// Support access is asked for from outside the tenant, where a tenant's roles hold nothing.
#[track_caller]
pub const fn check_support_staff<T: Target>() {
    each!(rules in &tables::<T>() => {
        each!(rule in rules => {
            each!(clause in rule.to => {
                if rule.broken || matches!(rule.effect, Effect::Allow) && crosses_tenants(clause, T::Policy::ROLES) {
                    return;
                }
            });
        });
    });
    require(
        !matches!(T::RULES, [.., Rule { effect: Effect::Allow, .. }]),
        "support access is asked for from outside the tenant, so no `allow` of this permission could grant; allow it to one of the `global_roles`",
    );
}
