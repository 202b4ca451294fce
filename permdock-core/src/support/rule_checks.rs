//! Compile-time checks of rules that cannot mean what they say.
//!
//! They read the finished tables, so they see wildcards that other policy functions own.

use super::{each, require, same_optional_text, same_text};
use crate::roles::{RoleInfo, has_role};
use crate::rule::{Clause, Effect, Rule};
use crate::vocabulary::{Policy, Target, tables};

/// What to look for in a table.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    Allow,
    ApprovalNamed(&'a str),
}

/// A broken statement might have been what is wanted, so it counts as found.
const fn table_has(rules: &[Rule], wanted: Wanted<'_>) -> bool {
    match (wanted, rules) {
        (_, [first, ..]) if first.broken => true,
        (Wanted::Allow, [.., last]) => matches!(last.effect, Effect::Allow),
        (Wanted::Allow, []) => false,
        (Wanted::ApprovalNamed(name), _) => {
            each!(rule in rules => {
                if rule.approval.is_some() && same_optional_text(rule.name, Some(name)) {
                    return true;
                }
            });
            false
        }
    }
}

/// Whether any permission that `T` stands for has what is wanted.
const fn reaches<T: Target>(wanted: Wanted<'_>) -> bool {
    each!(rules in &tables::<T>() => {
        if table_has(rules, wanted) {
            return true;
        }
    });
    each!(resource in T::COVERS => {
        if table_has(resource.rules, wanted) {
            return true;
        }
        each!(permission in resource.permissions => {
            if table_has(permission.rules, wanted) {
                return true;
            }
        });
    });
    false
}

#[track_caller]
pub const fn check_ask<T: Target>() {
    require(
        reaches::<T>(Wanted::Allow),
        "nothing allows this permission, and an `ask` never grants; add an `allow`, or write `allow(…).to(…).approval(…)`",
    );
}

#[track_caller]
pub const fn check_waives<T: Target>(rule: &Rule, name: &str) {
    require(
        reaches::<T>(Wanted::ApprovalNamed(name)),
        "no approval of this permission has this name; give the rule that carries it `.named(…)`",
    );
    if let (Some(own), Some(_)) = (rule.name, rule.approval) {
        require(
            !leads_to(tables::<T>(), name, own, 8),
            "this waives the rule's own approval, directly or through rules that waive it in turn, so nobody would be asked",
        );
    }
}

/// Whether waiving `from` waives `goal`, following at most `depth` rules that waive in turn.
const fn leads_to(tables: [&[Rule]; 3], from: &str, goal: &str, depth: u8) -> bool {
    if same_text(from, goal) {
        return true;
    }
    each!(rules in &tables => {
        each!(rule in rules => {
            if depth > 0 && same_optional_text(rule.name, Some(from)) {
                each!(next in rule.waives => {
                    if leads_to(tables, next, goal, depth - 1) {
                        return true;
                    }
                });
            }
        });
    });
    false
}

/// Compares with the wider tables. The macro compares the names within one table itself, except
/// those that come from consts, for which it passes the rules before this one.
#[track_caller]
pub const fn check_name<T: Target>(named: &Rule, others: &[Rule]) {
    require(!same_optional_text(named.name, Some("")), "a rule's name must not be empty");
    each!(rules in &[others, T::WIDER[0], T::WIDER[1]] => {
        each!(rule in rules => {
            require(
                !same_optional_text(rule.name, named.name),
                "another rule of this permission, or of a wildcard that covers it, has this name; rename one",
            );
        });
    });
}

#[track_caller]
pub const fn check_allow<T: Target>(allow: &Rule) {
    each!(clause in allow.to => {
        if !is_always_denied(tables::<T>(), clause, T::Policy::ROLES) {
            return;
        }
    });
    require(
        false,
        "this `allow` can never grant: a `deny` with no condition covers everyone it names, directly or through an inherited role; narrow the `deny` with `.when(…)` or `.to(…)`, or remove the `allow`",
    );
}

const fn is_always_denied(tables: [&[Rule]; 3], allowed: &Clause, roles: &[RoleInfo]) -> bool {
    each!(rules in &tables => {
        each!(rule in rules => {
            if !matches!(rule.effect, Effect::Deny) || rule.condition.is_some() {
                break;
            }
            if !rule.broken {
                each!(denied in rule.to => {
                    if implies(allowed, denied, roles) {
                        return true;
                    }
                });
            }
        });
    });
    false
}

/// Whether everyone who fits `narrow` also fits `wide`.
const fn implies(narrow: &Clause, wide: &Clause, roles: &[RoleInfo]) -> bool {
    if wide.anyone || narrow.anyone {
        return wide.anyone;
    }
    each!(needed in wide.roles => {
        let mut held = false;
        each!(role in narrow.roles => {
            held |= has_role(roles[*role as usize].holds, *needed);
        });
        if !held {
            return false;
        }
    });
    true
}
