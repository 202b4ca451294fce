//! Compile-time checks of rules that cannot mean what they say.
//!
//! They read the finished tables, so they see wildcards that other policy functions own.

use crate::table::roles::{Kind, RoleInfo, has_role};
use crate::table::rule::{Clause, Demand, Effect, Rule};
use crate::table::vocabulary::{Policy, Target, tables};
use crate::util::const_fn::{each, require, same_optional_text, same_text};

/// What to look for in a table.
#[derive(Clone, Copy)]
pub(super) enum RuleKind<'a> {
    Allow,
    ApprovalNamed(&'a str),
    DenyNamed(&'a str),
}

/// A broken statement might have been what is wanted, so it counts as found.
const fn table_has(rules: &[Rule], wanted: RuleKind<'_>) -> bool {
    match (wanted, rules) {
        (_, [first, ..]) if first.broken => true,
        (RuleKind::Allow, [.., last]) => matches!(last.effect, Effect::Allow),
        (RuleKind::Allow, []) => false,
        (RuleKind::ApprovalNamed(name) | RuleKind::DenyNamed(name), _) => {
            each!(rule in rules => {
                let is_kind = match wanted {
                    RuleKind::DenyNamed(_) => matches!(rule.effect, Effect::Deny),
                    _ => rule.approval.is_some(),
                };
                if is_kind && same_optional_text(rule.name, Some(name)) {
                    return true;
                }
            });
            false
        }
    }
}

/// Whether any permission that `T` stands for has what is wanted.
pub(super) const fn reaches<T: Target>(wanted: RuleKind<'_>) -> bool {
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
        reaches::<T>(RuleKind::Allow),
        "nothing allows this permission, and an `ask` never grants; add an `allow`, or write `allow(…).to(…).approval(…)`",
    );
}

#[track_caller]
pub const fn check_waives<T: Target>(rule: &Rule, name: &str) {
    require(
        reaches::<T>(RuleKind::ApprovalNamed(name)),
        "no approval of this permission has this name; give the rule that carries it `.named(…)`",
    );
    if let (Some(own), Some(_)) = (rule.name, rule.approval) {
        require(
            !leads_to(tables::<T>(), name, own, 8),
            "this waives the rule's own approval, directly or through rules that waive it in turn, so nobody would be asked",
        );
    }
}

#[track_caller]
pub const fn check_lifts<T: Target>(name: &str) {
    require(
        reaches::<T>(RuleKind::DenyNamed(name)),
        "no `deny` of this permission has this name; give the one to lift `.named(…)`",
    );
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
        if !is_always_denied(tables::<T>(), allow, clause, T::Policy::ROLES) {
            return;
        }
    });
    require(
        allow.glass.is_none(),
        "breaking this glass can never grant: a `deny` with no condition covers everyone it names; give the `deny` `.named(…)`, and that name to `.lifts(…)`",
    );
    require(
        false,
        "this `allow` can never grant: a `deny` with no condition covers everyone it names, directly or through an inherited role; narrow the `deny` with `.when(…)` or `.to(…)`, or remove the `allow`",
    );
}

const fn is_always_denied(
    tables: [&[Rule]; 3],
    allow: &Rule,
    allowed: &Clause,
    roles: &[RoleInfo],
) -> bool {
    each!(rules in &tables => {
        each!(rule in rules => {
            if !matches!(rule.effect, Effect::Deny) || rule.condition.is_some() {
                break;
            }
            if rule.validity.is_none() && !rule.broken && !lifts(allow, rule) {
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

/// Allows add up, so a quota or a list of fields holds only for those whom no free allow covers.
#[track_caller]
pub const fn check_restriction<T: Target>(allow: &Rule) {
    // An allow that lifts a deny or waives an approval restricts the calls that need it, even
    // beside an unrestricted allow.
    if allow.glass.is_some() || !allow.waives.is_empty() {
        return;
    }
    each!(clause in allow.to => {
        if !is_always_free(tables::<T>(), clause, T::Policy::ROLES) {
            return;
        }
    });
    require(
        false,
        "this never restricts anyone: allows add up, and another with no condition, quota or fields covers everyone that this one names; narrow that `allow`, or remove this one",
    );
}

const fn is_always_free(tables: [&[Rule]; 3], restricted: &Clause, roles: &[RoleInfo]) -> bool {
    let crosses = crosses_tenants(restricted, roles);
    each!(rules in &tables => {
        each!(rule in rules => {
            let always = rule.condition.is_none() && rule.validity.is_none() && rule.glass.is_none();
            if matches!(rule.effect, Effect::Allow) && always && !rule.is_restricted() {
                each!(free in rule.to => {
                    let reaches_as_far = !crosses || free.anyone || !free.roles.is_empty();
                    if reaches_as_far && implies(restricted, free, roles) {
                        return true;
                    }
                });
            }
        });
    });
    false
}

/// Whether someone could fit `clause` in a tenant that is not theirs.
pub(super) const fn crosses_tenants(clause: &Clause, roles: &[RoleInfo]) -> bool {
    each!(needed in clause.roles => {
        let mut inherited = false;
        each!(role in roles => {
            inherited |= matches!(role.kind, Kind::Global) && has_role(role.holds, *needed);
        });
        if !inherited {
            return false;
        }
    });
    clause.anyone || !clause.roles.is_empty()
}

const fn lifts(allow: &Rule, deny: &Rule) -> bool {
    let Some(glass) = allow.glass else {
        return false;
    };
    each!(name in glass.lifts => {
        if same_optional_text(deny.name, Some(name)) {
            return true;
        }
    });
    false
}

/// Whether everyone who fits `narrow` also fits `wide`.
const fn implies(narrow: &Clause, wide: &Clause, roles: &[RoleInfo]) -> bool {
    if wide.anyone || narrow.anyone {
        return wide.anyone;
    }
    each!(needed in wide.roles => {
        if !holds(narrow, *needed, roles) {
            return false;
        }
    });
    each!(demand in wide.demands => {
        let met = match demand {
            Demand::Plan(plan) => holds(narrow, *plan, roles),
            Demand::Relation(relation) => demands_relation(narrow, relation.name),
            Demand::Assurance(_) | Demand::Holder(_) => false,
        };
        if !met {
            return false;
        }
    });
    true
}

/// Whether everyone who fits `clause` holds this role or plan.
const fn holds(clause: &Clause, needed: u16, roles: &[RoleInfo]) -> bool {
    let mut held = false;
    each!(role in clause.roles => {
        held |= has_role(roles[*role as usize].holds, needed);
    });
    each!(demand in clause.demands => {
        if let Demand::Plan(plan) = demand {
            held |= has_role(roles[*plan as usize].holds, needed);
        }
    });
    held
}

const fn demands_relation(clause: &Clause, name: &str) -> bool {
    each!(demand in clause.demands => {
        if matches!(demand, Demand::Relation(relation) if same_text(relation.name, name)) {
            return true;
        }
    });
    false
}
