//! Which rules produced an outcome.

use std::fmt;

use serde::Serialize;

use super::diagnose::addressed_role;
use crate::condition::given::Missing;
use crate::eval::evaluation::Evaluation;
use crate::eval::matcher::{Finding, Matcher};
use crate::eval::walk::Outcome;
use crate::table::rule::{Effect, Rule};
use crate::table::vocabulary::{Permission, Policy, role_name};

/// One rule, and where it is written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RuleRef {
    /// `allow`, `deny`, `ask` or `break_glass`.
    pub effect: &'static str,
    /// The role through which it is for this subject, else the first that it names.
    pub role: Option<&'static str>,
    /// The key of the permission that was checked.
    pub permission: &'static str,
    /// Its `.named(…)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'static str>,
    /// The source of its `.when(…)`.
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub condition: Option<&'static str>,
    /// Its file.
    pub file: &'static str,
    /// Its first line.
    pub line: u32,
}

/// A rule that was passed over before its condition ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The rule.
    #[serde(flatten)]
    pub rule: RuleRef,
    /// `role`, `grantee`, `tenant`, `validity`, `purpose` or `break-glass-inactive`.
    pub why: &'static str,
}

/// What [`explain`](crate::Subject::explain) adds to a decision. It prints one line per rule.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// How many rules the permission has, wildcards included. All are evaluated.
    pub evaluated: usize,
    /// The allows that matched, also where a deny overrode them.
    pub allows: Vec<RuleRef>,
    /// The denies that matched, with those that broken glass lifted last.
    pub denies: Vec<RuleRef>,
    /// The asks that matched and were not waived.
    pub asks: Vec<RuleRef>,
    /// The rules that were passed over.
    pub skipped: Vec<Skipped>,
    #[serde(skip)]
    steps: Vec<(RuleRef, &'static str)>,
}

impl Trace {
    pub(crate) fn of<P: Permission>(evaluation: &Evaluation<'_, P>) -> Self {
        let (mut findings, matcher) = (evaluation.findings.clone(), Matcher::of(evaluation.call));
        findings.sort_by_key(|(rule, _)| (rule.origin.file, rule.origin.line));
        let mut trace = Self { evaluated: findings.len(), ..Self::default() };
        let mut lifted = Vec::new();
        for (rule, finding) in findings {
            let reference = RuleRef::of(&matcher, rule);
            let has_roles = rule.to.iter().any(|clause| matcher.has_roles(clause));
            trace.steps.push((reference.clone(), in_words(finding, rule.effect)));
            match (skip_reason(finding, has_roles), rule.effect) {
                (Some(why), _) => trace.skipped.push(Skipped { rule: reference, why }),
                _ if finding == Finding::Lifted => lifted.push(reference),
                _ if !finding.applies(rule.effect) => {}
                (_, Effect::Allow) => trace.allows.push(reference),
                (_, Effect::Deny) => trace.denies.push(reference),
                (_, Effect::Ask) => {
                    trace.asks.extend((finding != Finding::Waived).then_some(reference))
                }
            }
        }
        trace.denies.extend(lifted);
        trace
    }
}

impl<P: Permission> Evaluation<'_, P> {
    /// The first rule, as written, that the outcome is owed to. A denial may have none.
    pub fn deciding_rule(&self) -> Option<RuleRef> {
        // If only a tenant's rule asks, there is no source line for it, so the matching allow is
        // reported.
        let outcome = if self.outcome == Outcome::Denied { Outcome::Denied } else { self.by_rules };
        let deciding = self.findings.iter().filter(|(rule, finding)| {
            finding.applies(rule.effect)
                && match outcome {
                    Outcome::Granted => rule.effect == Effect::Allow,
                    Outcome::Denied => rule.effect == Effect::Deny,
                    Outcome::ApprovalRequired => {
                        rule.approval.is_some() && *finding != Finding::Waived
                    }
                }
        });
        let (first, _) = deciding
            .min_by_key(|(rule, _)| (rule.glass.is_none(), rule.origin.file, rule.origin.line))?;
        Some(RuleRef::of(&Matcher::of(self.call), first))
    }
}

impl RuleRef {
    fn of<P: Permission>(matcher: &Matcher<'_, P>, rule: &Rule) -> Self {
        let first_named = || {
            rule.to
                .iter()
                .find_map(|clause| clause.roles.first())
                .map(|&role| role_name(P::Policy::ROLES, role))
        };
        let is_addressed = rule.to.iter().any(|clause| matcher.has_roles(clause));
        Self {
            effect: match rule.effect {
                Effect::Allow if rule.glass.is_some() => "break_glass",
                Effect::Allow => "allow",
                Effect::Deny => "deny",
                Effect::Ask => "ask",
            },
            role: if is_addressed { addressed_role(matcher, rule) } else { first_named() },
            permission: P::KEY,
            name: rule.name,
            condition: rule.origin.condition,
            file: rule.origin.file,
            line: rule.origin.line,
        }
    }
}

fn skip_reason(finding: Finding, has_roles: bool) -> Option<&'static str> {
    Some(match finding {
        Finding::NotAddressed if has_roles => "grantee",
        Finding::NotAddressed => "role",
        Finding::OtherTenant => "tenant",
        Finding::Inactive => "validity",
        Finding::GlassIntact => "break-glass-inactive",
        Finding::WrongPurpose | Finding::NoReason => "purpose",
        _ => return None,
    })
}

fn in_words(finding: Finding, effect: Effect) -> &'static str {
    match finding {
        Finding::Matched => "matched",
        Finding::Waived => "matched, approval waived",
        Finding::Lifted => "matched, lifted by break-glass",
        Finding::NotAddressed => "not for this subject",
        Finding::OtherTenant => "outside the subject's tenant",
        Finding::Inactive => "outside its validity window",
        Finding::GlassIntact => "not invoked",
        Finding::WrongPurpose => "invoked for another purpose",
        Finding::NoReason => "invoked without a reason",
        Finding::NoPlan => "plan missing",
        Finding::WeakSignIn => "sign-in too weak or too old",
        Finding::ConditionFalse => "condition false",
        Finding::Panicked if effect == Effect::Allow => "condition panicked",
        Finding::Panicked => "condition panicked, so it applies",
        _ if effect != Effect::Allow => "could not be evaluated, so it applies",
        Finding::RelationUnresolved => "relation too deep, or in a cycle",
        Finding::Missing(Missing::Relation) => "relation not loaded",
        Finding::Missing(_) => "condition lacks its data",
    }
}

/// Reads `deny 'frozen' to clerk at src/policy.rs:31`.
impl fmt::Display for RuleRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.effect)?;
        self.name.map_or(Ok(()), |name| write!(f, " '{name}'"))?;
        self.role.map_or(Ok(()), |role| write!(f, " to {role}"))?;
        write!(f, " at {}:{}", self.file, self.line)
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} rule{} evaluated",
            self.evaluated,
            if self.evaluated == 1 { "" } else { "s" }
        )?;
        for (rule, finding) in &self.steps {
            write!(f, "\n  {rule}: {finding}")?;
            if let Some(condition) = rule.condition {
                write!(
                    f,
                    "\n    when {}",
                    condition.split_whitespace().collect::<Vec<_>>().join(" ")
                )?;
            }
        }
        Ok(())
    }
}
