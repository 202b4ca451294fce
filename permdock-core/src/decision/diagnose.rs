//! Works out the reasons for a denial, from what became of each rule.

use std::collections::HashSet;

use crate::condition::given::Missing;
use crate::eval::answers::Answers;
use crate::eval::call::Call;
use crate::eval::evaluation::Evaluation;
use crate::eval::matcher::{Finding, Fit, Matcher};
use crate::eval::tenant_rules::applicable_rules;
use crate::eval::walk::{Findings, Outcome, own_rules_start};
use crate::outcome::denial::{ApprovalFailure, Denial, Detail, Reason};
use crate::subject::Meaning;
use crate::subject::held_roles::{HeldRoles, Place, why_not_held};
use crate::table::roles::{RoleInfo, RoleSet, has_role};
use crate::table::rule::{Clause, Demand, Effect, Rule};
use crate::table::shape::has_row;
use crate::table::vocabulary::{
    Permission, PermissionVisitor, Policy, Resource, role_name, tables,
};

/// A denied call, described without borrowing from it.
#[derive(Clone, Debug)]
pub struct DeniedCall {
    /// The permission's key.
    pub permission: &'static str,
    /// Its OAuth scope.
    pub scope: &'static str,
    /// Its resource's wire name.
    pub resource: &'static str,
    /// The reasons. Never empty.
    pub denials: Vec<Denial>,
    /// The keys of the resource's other permissions that the subject does hold here.
    pub alternatives: Vec<&'static str>,
    /// Whether the caller must not learn that the row exists.
    pub concealed: bool,
}

impl<P: Permission> Evaluation<'_, P> {
    /// Describes the call's refusal: for the policy's own reasons, or for the one given.
    pub fn refused(&self, denial: Option<Denial>) -> DeniedCall {
        let (call, by_policy) = (self.call, denial.is_none());
        let denials = denial.map_or_else(|| self.denials(), |denial| vec![denial]);
        let foreign = has_row::<P>()
            && P::Resource::TENANT_SCOPED
            && !(call.row_in_tenant() && Matcher::of(call).member);
        // A caller who is only over quota is otherwise allowed, so the row need not be hidden from
        // them.
        let over_quota = denials.iter().any(|denial| denial.reason == Reason::Limit);
        DeniedCall {
            permission: P::KEY,
            scope: P::SCOPE,
            resource: P::RESOURCE,
            concealed: by_policy && !over_quota && (foreign || P::Resource::HIDDEN),
            denials,
            alternatives: self.alternatives(),
        }
    }

    /// Whether the call could be allowed once its missing row or input is known.
    pub fn could_allow(&self) -> bool {
        (is_allowed(&self.findings) || awaits_team(self.call, &self.findings))
            && self.call.subject.undelegated(P::SCOPE, P::READ_ONLY).is_none()
    }

    /// Why the policy denies the call. Never empty.
    pub fn denials(&self) -> Vec<Denial> {
        let diagnosis = Diagnosis {
            findings: &self.findings,
            objection: self.objection.as_ref(),
            matcher: Matcher::of(self.call),
        };
        distinct(diagnosis.denials())
    }

    /// The resource's other permissions that are granted on this row, whatever their input.
    pub(crate) fn alternatives(&self) -> Vec<&'static str> {
        let mut search =
            Alternatives { call: self.call, answers: self.answers.clone(), keys: Vec::new() };
        P::Resource::each_permission(&mut search);
        search.keys
    }
}

impl<P: Permission> Call<'_, P> {
    /// Whether some allow might be for this caller, on some row. It runs no condition.
    pub fn is_addressed(self) -> bool {
        let matcher = Matcher::of(self);
        let mut allows =
            tables::<P>().into_iter().flatten().filter(|rule| rule.effect == Effect::Allow);
        let mut memberships = self.subject.memberships().iter();
        self.subject.undelegated(P::SCOPE, P::READ_ONLY).is_none()
            && (allows.any(|rule| matcher.is_addressed(rule))
                || memberships.any(|one| one.team.is_some() || one.row.is_some()))
    }
}

/// Each denial once, and at least one.
fn distinct(mut denials: Vec<Denial>) -> Vec<Denial> {
    let mut seen = HashSet::new();
    denials.retain(|denial| seen.insert(denial.clone()));
    if denials.is_empty() {
        denials.push(Denial::new(Reason::NoGrant, None));
    }
    denials
}

// The next three are not methods of `Diagnosis`, whose iterators are compiled for each permission.

fn with_effect(
    findings: &Findings,
    effect: Effect,
) -> impl Iterator<Item = (&'static Rule, Finding)> {
    findings.iter().copied().filter(move |(rule, _)| rule.effect == effect)
}

/// The roles that the allows with a `wanted` finding are for.
fn roles_named(findings: &Findings, wanted: fn(Finding) -> bool) -> Vec<u16> {
    let allows = with_effect(findings, Effect::Allow).filter(|&(_, finding)| wanted(finding));
    allows.flat_map(|(rule, _)| rule.to).flat_map(|clause| clause.roles.iter().copied()).collect()
}

/// The plans that are all that keeps the subject from meeting one of the rule's clauses.
fn missing_plans(
    rule: &Rule,
    roles: &[RoleInfo],
    has_roles: &dyn Fn(&Clause) -> bool,
    fit: &dyn Fn(&Demand) -> Fit,
) -> Detail {
    let fits_otherwise = |demand| fit(demand) != Fit::No;
    let clauses =
        rule.to.iter().filter(|it| has_roles(it) && it.demands.iter().all(fits_otherwise));
    let plans = clauses.flat_map(|clause| clause.demands).filter_map(|demand| match demand {
        Demand::Plan(plan) if fit(demand) != Fit::Yes => Some(role_name(roles, *plan)),
        _ => None,
    });
    let mut seen = HashSet::new();
    Detail::Plans { plans: plans.filter(|plan| seen.insert(*plan)).collect() }
}

/// Whether an allow is for a team's members, and the input that names the team is still to come.
fn awaits_team<P: Permission>(call: Call<'_, P>, findings: &Findings) -> bool {
    let unplaced = !has_row::<P>() && call.input.is_none();
    let Some(known) = call.subject.circumstances.as_deref().filter(|_| unplaced) else {
        return false;
    };
    known.memberships.iter().filter_map(|membership| membership.team.as_ref()).any(|team| {
        let there = HeldRoles::of(call.subject, Place { team: Some(team), ..call.place() });
        let allows = findings.iter().filter(|(rule, _)| rule.effect == Effect::Allow);
        let mut clauses = allows.flat_map(|(rule, _)| rule.to);
        there.member && clauses.any(|clause| clause.roles.iter().all(|&role| there.roles.has(role)))
    })
}

fn is_allowed(findings: &Findings) -> bool {
    findings.iter().any(|&(rule, finding)| {
        rule.effect == Effect::Allow && (finding.applies(Effect::Allow) || awaits_data(finding))
    })
}

pub(super) fn awaits_data(finding: Finding) -> bool {
    matches!(finding, Finding::Missing(Missing::Row | Missing::Input))
}

struct Diagnosis<'a, P: Permission> {
    findings: &'a Findings,
    objection: Option<&'a Denial>,
    matcher: Matcher<'a, P>,
}

impl<P: Permission> Diagnosis<'_, P> {
    /// Reports only the most basic kind of obstacle, since removing a later one would not get the
    /// call through.
    fn denials(&self) -> Vec<Denial> {
        let (call, allowed) = (self.matcher.call, is_allowed(self.findings));
        let (denies, mut misses) = (self.denies(allowed), self.misses());
        let objection = || self.objection.filter(|_| allowed).cloned();
        if call.subject.principal().is_none() {
            let certain = with_effect(self.findings, Effect::Deny)
                .any(|(_, finding)| finding == Finding::Matched);
            let anonymous = Denial::new(Reason::Anonymous, None);
            return if allowed && certain {
                denies
            } else {
                vec![objection().unwrap_or(anonymous)]
            };
        }
        if !denies.is_empty() {
            misses.retain(|miss| matches!(miss.reason, Reason::Purpose | Reason::ReasonRequired));
            return [denies, misses].concat();
        }
        let is_close = |miss: &Denial| {
            matches!(miss.reason, Reason::NotEntitled | Reason::InsufficientUserAuthentication)
        };
        let close = misses.iter().any(is_close);
        if let Some(reason) =
            call.subject.undelegated(P::SCOPE, P::READ_ONLY).filter(|_| allowed || close)
        {
            return vec![Denial::new(reason, None)];
        }
        if let Some(objection) = objection() {
            return vec![objection];
        }
        if allowed && call.input.is_some() && applicable_rules(call).is_none() {
            return vec![Denial::new(
                Reason::Approval,
                Some(Detail::Approval(ApprovalFailure::RulesUnavailable)),
            )];
        }
        if close {
            misses.retain(is_close);
            return misses;
        }
        misses.extend(self.idle_roles());
        if !self.matcher.member && misses.iter().all(|miss| miss.reason == Reason::NoGrant) {
            misses.push(Denial::new(Reason::NoMembership, None));
        }
        misses
    }

    fn denial(&self, rule: &Rule, reason: Reason, detail: Option<Detail>) -> Denial {
        Denial { role: addressed_role(&self.matcher, rule).map(Into::into), reason, detail }
    }

    fn denies(&self, allowed: bool) -> Vec<Denial> {
        // Naming a deny that matched would reveal something about a row to a caller from another
        // tenant.
        let may_know = allowed || self.matcher.in_tenant;
        let matching = with_effect(self.findings, Effect::Deny).filter(|&(_, finding)| {
            may_know && finding.applies(Effect::Deny) && !awaits_data(finding)
        });
        let denial = |(rule, finding): (&Rule, _)| {
            self.denial(
                rule,
                unevaluated(finding).unwrap_or(Reason::Deny),
                rule.name.map(|name| Detail::Rule { name }),
            )
        };
        matching.map(denial).collect()
    }

    /// The allows that are for this subject, and did not match.
    fn misses(&self) -> Vec<Denial> {
        let call = self.matcher.call;
        let has_tenant = call
            .subject
            .principal()
            .is_some_and(|principal| P::Policy::names(principal).tenant.is_some());
        let misses = with_effect(self.findings, Effect::Allow).filter_map(|(rule, finding)| {
            let (reason, detail) = match finding {
                Finding::WrongPurpose => return Some(Denial::new(Reason::Purpose, None)),
                Finding::NoReason => return Some(Denial::new(Reason::ReasonRequired, None)),
                Finding::OtherTenant if has_tenant && self.matcher.member => {
                    (Reason::TenantMismatch, None)
                }
                Finding::OtherTenant => (Reason::NoMembership, None),
                Finding::ConditionFalse | Finding::Missing(Missing::Context) => {
                    (Reason::Condition, None)
                }
                Finding::Inactive => (
                    Reason::InactiveGrant,
                    rule.validity
                        .map(|when| Detail::Validity { from: when.from, until: when.until }),
                ),
                Finding::NoPlan => (Reason::NotEntitled, Some(self.missing_plans(rule))),
                Finding::WeakSignIn => {
                    (Reason::InsufficientUserAuthentication, self.missing_assurance(rule))
                }
                other => (unevaluated(other)?, None),
            };
            Some(self.denial(rule, reason, detail))
        });
        misses.collect()
    }

    fn missing_plans(&self, rule: &Rule) -> Detail {
        let has_roles = |clause: &Clause| self.matcher.has_roles(clause);
        missing_plans(rule, P::Policy::ROLES, &has_roles, &|demand| self.matcher.fit(demand))
    }

    fn missing_assurance(&self, rule: &Rule) -> Option<Detail> {
        self.matcher.best_fit(rule).1?.demands.iter().find_map(|demand| match demand {
            Demand::Assurance(terms) if self.matcher.fit(demand) != Fit::Yes => {
                Some(Detail::Assurance {
                    acr_values: terms.acr,
                    amr_values: terms.amr,
                    max_age: terms.max_age,
                })
            }
            _ => None,
        })
    }

    /// A denial for each stated role that is unknown, has lapsed, or that no allow is for.
    fn idle_roles(&self) -> Vec<Denial> {
        let call = self.matcher.call;
        let useful = roles_named(self.findings, |_| true);
        let heard = roles_named(self.findings, |finding| {
            !matches!(finding, Finding::NotAddressed | Finding::GlassIntact)
        });
        let known = call.subject.circumstances.as_deref();
        let mut denials = Vec::new();
        call.subject.each_stated_role(|name, meaning, membership| {
            let role = match meaning {
                Meaning::Declared(role) => Some(role),
                Meaning::Custom => P::ASSIGNABLE_AS.filter(|_| {
                    known
                        .and_then(|known| known.custom_role(name))
                        .is_some_and(|custom| custom.keys.contains(&P::KEY))
                }),
                Meaning::Unknown => None,
            };
            let is_among = |roles: &[u16]| {
                role.is_some_and(|own| {
                    roles
                        .iter()
                        .any(|&role| has_role(P::Policy::ROLES[usize::from(own)].holds, role))
                })
            };
            let reason = match membership
                .zip(known)
                .and_then(|(membership, known)| why_not_held(membership, known, call.place()))
            {
                _ if meaning == Meaning::Unknown => Reason::UnknownRole,
                Some(Reason::ActorRequired) => {
                    return denials.push(Denial::new(Reason::ActorRequired, None));
                }
                Some(lapsed) if is_among(&useful) => lapsed,
                None if is_among(&heard) => return,
                _ => Reason::NoGrant,
            };
            denials.push(Denial { role: Some(name.to_owned().into()), reason, detail: None });
        });
        denials
    }
}

/// The reason to give for a rule that could not be evaluated.
fn unevaluated(finding: Finding) -> Option<Reason> {
    match finding {
        Finding::Panicked => Some(Reason::ClosureError),
        Finding::RelationUnresolved => Some(Reason::RelationDepth),
        Finding::Missing(Missing::Relation) => Some(Reason::RelationUnavailable),
        _ => None,
    }
}

/// The role through which a rule is for this subject, if it is through one.
pub(crate) fn addressed_role<P: Permission>(
    matcher: &Matcher<'_, P>,
    rule: &Rule,
) -> Option<&'static str> {
    let clause = matcher
        .best_fit(rule)
        .1
        .or_else(|| rule.to.iter().find(|clause| matcher.has_roles(clause)))?;
    clause.roles.first().map(|&role| role_name(P::Policy::ROLES, role))
}

struct Alternatives<'a, P: Permission> {
    call: Call<'a, P>,
    answers: Answers,
    keys: Vec<&'static str>,
}

impl<P: Permission> PermissionVisitor<P::Resource> for Alternatives<'_, P> {
    fn visit<Q: Permission<Resource = P::Resource, Policy = P::Policy, Row = P::Row>>(&mut self) {
        let mut other = self.call.sibling::<Q>();
        other.row = self.call.row.filter(|_| has_row::<Q>());
        // The wildcards' conditions read the same values for each permission of the resource.
        self.answers.truncate(own_rules_start::<P>());
        if Q::KEY != P::KEY
            && other.row.is_some() == has_row::<Q>()
            && other.outcome_noting(&mut self.answers) == Outcome::Granted
        {
            self.keys.push(Q::KEY);
        }
    }
}
