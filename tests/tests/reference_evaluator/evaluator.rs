//! What a policy means, said as plainly as possible and with no code of the product.

use crate::cases::{Case, Scopes, User};
use crate::model::{Condition, Effect, Grantee, Permission, Rule};

/// From the least access to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Denied,
    ApprovalRequired,
    Granted,
}

pub fn decide(rules: &[Rule], permission: Permission, case: &Case) -> Outcome {
    let matching = matching(rules, permission, case);
    let is_in = |rule: &Rule, list: fn(&Rule) -> &[String]| {
        rule.name.as_ref().is_some_and(|name| matching.iter().any(|by| list(by).contains(name)))
    };
    let allowed = matching.iter().any(|rule| grants(rule));
    let denied =
        matching.iter().any(|rule| rule.effect == Effect::Deny && !is_in(rule, |by| &by.lifts));
    let asked = matching.iter().any(|rule| rule.quorum.is_some() && !is_in(rule, |by| &by.waives));

    if !allowed || denied || !is_delegated(permission, case) {
        Outcome::Denied
    } else if !asked {
        Outcome::Granted
    } else if case.user.is_some() {
        Outcome::ApprovalRequired
    } else {
        // Nobody could resume an anonymous request.
        Outcome::Denied
    }
}

pub fn grants(rule: &Rule) -> bool {
    matches!(rule.effect, Effect::Allow | Effect::BreakGlass(_))
}

pub fn matching<'r>(rules: &'r [Rule], permission: Permission, case: &Case) -> Vec<&'r Rule> {
    let matches = |rule: &&Rule| {
        let is_abroad = grants(rule) && !is_at_home(permission, case);
        let is_addressed = ways(rule.to.as_ref().unwrap_or(&Grantee::Anyone)).iter().any(|way| {
            way.iter().all(|part| fits(part, case)) && (!is_abroad || crosses_tenants(way, case))
        });
        let is_invoked = match (rule.effect, case.emergency) {
            (Effect::BreakGlass(purpose), Some((given, reason))) => {
                given == purpose && !reason.trim().is_empty()
            }
            (Effect::BreakGlass(_), None) => false,
            _ => true,
        };
        let is_in_force = rule.from.is_none_or(|(_, from)| from <= case.at)
            && rule.until.is_none_or(|(_, until)| case.at < until);
        let holds = rule.when.is_none_or(|when| evaluate(when, case).unwrap_or(!grants(rule)));
        is_addressed && is_invoked && is_in_force && holds
    };
    rules.iter().filter(|rule| rule.target.covers(permission)).filter(matches).collect()
}

/// `None` if it cannot be evaluated.
fn evaluate(condition: Condition, Case { user, data, .. }: &Case) -> Option<bool> {
    match condition {
        Condition::Constant(value) => Some(value),
        Condition::Flags(flags) => Some(data.has(flags)),
        Condition::PanicsOn(flags, value) => (!data.has(flags)).then_some(value),
        Condition::IsAuthor => Some(user.as_ref()?.id == data.author),
        Condition::UserIs(id) => Some(user.as_ref()?.id == id),
    }
}

fn is_at_home(permission: Permission, case: &Case) -> bool {
    let active = case.user.as_ref().and_then(|user| user.org);
    match (permission.action, permission.resource.1) {
        ("List", true) => active.is_some(),
        ("Create", _) | (_, true) => active.is_some() && active == case.data.org,
        (_, false) => true,
    }
}

fn is_delegated(permission: Permission, case: &Case) -> bool {
    let in_scope = match &case.scopes {
        Scopes::Unstated => !case.through_agent,
        Scopes::All => true,
        Scopes::Only(these) => these.contains(&permission),
    };
    in_scope && (!case.read_only || matches!(permission.action, "Read" | "List"))
}

/// Every way to be the grantee, each as the simple grantees that it takes.
fn ways(grantee: &Grantee) -> Vec<Vec<&Grantee>> {
    match grantee {
        Grantee::AnyOf(items) => items.iter().flat_map(ways).collect(),
        Grantee::AllOf(items) => items.iter().map(ways).fold(vec![Vec::new()], |so_far, next| {
            let longer = |way| next.iter().map(move |more| [way, &more[..]].concat());
            so_far.iter().map(Vec::as_slice).flat_map(longer).collect()
        }),
        simple => vec![vec![simple]],
    }
}

fn fits(grantee: &Grantee, case: &Case) -> bool {
    let Some(user) = &case.user else {
        return *grantee == Grantee::Anyone;
    };
    match grantee {
        Grantee::Role(role) => holds_in_tenant(user, role) || holds_globally(user, role),
        Grantee::Plan(plan) => user.plans.iter().any(|own| own == "pro" || *plan == "Free"),
        Grantee::SecondFactor => case.second_factor,
        _ => true,
    }
}

/// A tenant's own role never counts elsewhere, not even beside a global one.
fn crosses_tenants(way: &[&Grantee], case: &Case) -> bool {
    let global = way.iter().filter_map(|part| match part {
        Grantee::Role(role) => Some(holds_globally(case.user.as_ref()?, role)),
        _ => None,
    });
    way.iter().all(|part| **part == Grantee::Anyone)
        || global.reduce(|all, this| all && this) == Some(true)
}

fn holds_in_tenant(user: &User, role: &str) -> bool {
    user.roles.iter().any(|own| {
        matches!(
            (own.as_str(), role),
            ("viewer", "Viewer")
                | ("clerk", "Clerk" | "Viewer")
                | ("finance", "Finance" | "Viewer")
                | ("admin", "Admin" | "Clerk" | "Finance" | "Viewer")
                | ("suspended", "Suspended")
        )
    })
}

fn holds_globally(user: &User, role: &str) -> bool {
    user.staff.iter().any(|own| {
        matches!((own.as_str(), role), ("support", "Support" | "Viewer") | ("auditor", "Auditor"))
    })
}
