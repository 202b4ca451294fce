//! Puts a denial into words, by evaluating again with an observer.

use std::borrow::Cow;

use crate::call::Call;
use crate::denial::{Denial, Detail, Reason};
use crate::evaluate::{Finding, Observer, Outcome, Standing, evaluate, outcome};
use crate::roles::{Claim, RoleSet, has_role};
use crate::rule::{Effect, Missing, Rule};
use crate::shape::has_row;
use crate::subject::{Subject, resolve, role_name};
use crate::vocabulary::{
    CodeOf, GivenOf, Permission, PermissionVisitor, Policy, Resource, Target, tables,
};

/// A denial that owns its words.
#[derive(Clone, Debug)]
pub struct Refused {
    pub permission: &'static str,
    pub scope: &'static str,
    pub resource: &'static str,
    pub denials: Vec<Denial>,
    pub alternatives: Vec<&'static str>,
}

/// Describes the refusal of `call`: for the policy's own reasons, or for the one given.
pub fn refused<P: Permission>(call: Call<'_, P>, denial: Option<Denial>) -> Refused {
    Refused {
        permission: P::KEY,
        scope: P::SCOPE,
        resource: P::Resource::INFO.name,
        denials: denial.map_or_else(|| denials(call), |denial| vec![denial]),
        alternatives: alternatives(call),
    }
}

/// Whether the call could be allowed once its missing row or input is known.
pub fn could_allow<P: Permission>(call: Call<'_, P>) -> bool {
    struct Hope(bool);

    impl Observer for Hope {
        fn observe<T: Target>(
            &mut self,
            rule: &'static Rule,
            finding: Finding,
            _: &CodeOf<T>,
            _: &GivenOf<'_, T>,
        ) {
            self.0 |= rule.effect == Effect::Allow
                && (finding.applies(Effect::Allow) || awaits_data(finding));
        }
    }

    let mut hope = Hope(false);
    evaluate(call, &mut hope);
    hope.0 && call.subject.undelegated(P::SCOPE).is_none()
}

fn awaits_data(finding: Finding) -> bool {
    matches!(finding, Finding::Missing(Missing::Row | Missing::Input))
}

impl Observer for Vec<(&'static Rule, Finding)> {
    fn observe<T: Target>(
        &mut self,
        rule: &'static Rule,
        finding: Finding,
        _: &CodeOf<T>,
        _: &GivenOf<'_, T>,
    ) {
        self.push((rule, finding));
    }
}

pub(crate) fn denials<P: Permission>(call: Call<'_, P>) -> Vec<Denial> {
    let mut findings = Vec::new();
    evaluate(call, &mut findings);
    let standing = Standing::of(call);
    let denial = |rule: &Rule, reason, detail| {
        let clause = rule.to.iter().find(|clause| standing.fits(clause));
        let role = clause.and_then(|clause| clause.roles.first());
        Denial { role: role.map(|&role| role_name::<P::Policy>(role).into()), reason, detail }
    };
    let of_effect = |effect| findings.iter().filter(move |(rule, _)| rule.effect == effect);
    let allowed = of_effect(Effect::Allow)
        .any(|&(_, finding)| finding.applies(Effect::Allow) || awaits_data(finding));

    let Some(principal) = call.subject.principal() else {
        let denied = of_effect(Effect::Deny).find(|(_, finding)| *finding == Finding::Matched);
        return vec![match denied {
            Some((rule, _)) if allowed => denial(rule, Reason::Deny, named(rule)),
            _ => Denial::new(Reason::Anonymous, None),
        }];
    };

    // A deny's match would tell a stranger about another tenant's row.
    let may_know = allowed || call.in_tenant();
    let mut denials: Vec<Denial> = of_effect(Effect::Deny)
        .filter(|&&(_, finding)| may_know && finding.applies(Effect::Deny) && !awaits_data(finding))
        .map(|&(rule, finding)| match finding {
            Finding::Panicked => denial(rule, Reason::ClosureError, named(rule)),
            _ => denial(rule, Reason::Deny, named(rule)),
        })
        .collect();
    if denials.is_empty() && allowed {
        denials.extend(call.subject.undelegated(P::SCOPE).map(|reason| Denial::new(reason, None)));
    }
    if denials.is_empty() {
        let has_tenant = P::Policy::names(principal).tenant.is_some();
        denials.extend(of_effect(Effect::Allow).filter_map(|&(rule, finding)| {
            let reason = match finding {
                Finding::OtherTenant if has_tenant => Reason::TenantMismatch,
                Finding::OtherTenant => Reason::NoMembership,
                Finding::ConditionFalse => Reason::Condition,
                Finding::Panicked => Reason::ClosureError,
                _ => return None,
            };
            Some(denial(rule, reason, None))
        }));
        denials.extend(idle_roles::<P>(call.subject));
    }
    if denials.is_empty() {
        denials.push(Denial::new(Reason::NoGrant, None));
    }
    without_repeats(denials)
}

fn named(rule: &Rule) -> Option<Detail> {
    rule.name.map(|name| Detail::Rule { name })
}

fn without_repeats(denials: Vec<Denial>) -> Vec<Denial> {
    let mut seen = std::collections::HashSet::new();
    denials.into_iter().filter(|denial| seen.insert(denial.to_string())).collect()
}

/// A denial for each stated role that is unknown, or that no allow of `P` addresses.
fn idle_roles<P: Permission>(subject: &Subject<P::Policy>) -> Vec<Denial> {
    let addressed: Vec<u16> = (tables::<P>().into_iter().flatten())
        .filter(|rule| rule.effect == Effect::Allow)
        .flat_map(|rule| rule.to)
        .filter(|clause| clause.roles.iter().all(|&role| subject.roles.has(role)))
        .flat_map(|clause| clause.roles.iter().copied())
        .collect();
    let mut denials = Vec::new();
    let Some(principal) = subject.principal() else {
        return denials;
    };
    P::Policy::claims(principal, |claim, global| {
        let reason = match resolve::<P::Policy>(claim, global) {
            None => Reason::UnknownRole,
            Some(role) => {
                let holds = P::Policy::ROLES[usize::from(role)].holds;
                if addressed.iter().any(|&role| has_role(holds, role)) {
                    return;
                }
                Reason::NoGrant
            }
        };
        let role: Cow<'static, str> = match claim {
            Claim::Position(role) => role_name::<P::Policy>(role).into(),
            Claim::Name(name) => name.to_owned().into(),
        };
        denials.push(Denial { role: Some(role), reason, detail: None });
    });
    denials
}

/// The resource's other permissions that are granted on this row, whatever their input.
pub(crate) fn alternatives<P: Permission>(call: Call<'_, P>) -> Vec<&'static str> {
    struct Search<'a, P: Permission> {
        call: Call<'a, P>,
        keys: Vec<&'static str>,
    }

    impl<P: Permission> PermissionVisitor<P::Resource> for Search<'_, P> {
        fn visit<Q: Permission<Resource = P::Resource, Policy = P::Policy, Row = P::Row>>(
            &mut self,
        ) {
            let row = self.call.row.filter(|_| has_row::<Q>());
            let checkable = Q::KEY != P::KEY && row.is_some() == has_row::<Q>();
            let other = Call::<Q> { subject: self.call.subject, row, input: None };
            if checkable && outcome(other) == Outcome::Granted {
                self.keys.push(Q::KEY);
            }
        }
    }

    let mut search = Search { call, keys: Vec::new() };
    P::Resource::each_permission(&mut search);
    search.keys
}
