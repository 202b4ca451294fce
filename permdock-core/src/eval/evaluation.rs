//! The entry to the evaluator. It walks the rules, checks the terms of what they grant, then
//! applies the tenant's approval rules.

use super::answers::Answers;
use super::call::Call;
use super::grant::Grant;
use super::tenant_rules::applicable_rules;
use super::walk::{Findings, Outcome, findings, walk};
use crate::outcome::denial::Denial;
use crate::table::features::{has_grant_terms, may_object};
use crate::table::vocabulary::Permission;

/// Decides the call and returns only the outcome. Nothing is kept, so this is the fastest way.
#[inline(always)]
pub fn outcome<P: Permission>(call: Call<'_, P>) -> Outcome {
    match const { rules_settle::<P>() } {
        true => walk(call, &mut ()),
        false => call.outcome_noting(&mut Answers::default()),
    }
}

impl<P: Permission> Call<'_, P> {
    /// Decides the call and returns only the outcome. It records the conditions' results in
    /// `answers`, so an [`Evaluation`] that is given them later will agree.
    #[inline(always)]
    pub fn outcome_noting(self, answers: &mut Answers) -> Outcome {
        let by_rules = walk(self, answers);
        match const { rules_settle::<P>() } || by_rules == Outcome::Denied {
            true => by_rules,
            false => Evaluation::recalling(self, answers).outcome,
        }
    }
}

/// Whether nothing after the walk over the rules can change its outcome.
const fn rules_settle<P: Permission>() -> bool {
    !may_object::<P>() && P::RULE_FIELDS.is_none()
}

/// One call, decided once. Its terms, token, denials and trace are all read from this, and reading
/// them runs none of the call's conditions.
pub struct Evaluation<'a, P: Permission> {
    /// What was decided on.
    pub call: Call<'a, P>,
    /// Granted, denied or in need of approval.
    pub outcome: Outcome,
    /// The terms on which the matching allows would grant the call.
    pub grant: Grant,
    /// The outcome before the grant's terms and the tenant's rules.
    pub(crate) by_rules: Outcome,
    /// Why the grant's terms refuse the call, if they do.
    pub(crate) objection: Option<Denial>,
    pub(crate) findings: Findings,
    pub(crate) answers: Answers,
}

impl<'a, P: Permission> Evaluation<'a, P> {
    /// Decides the call.
    pub fn of(call: Call<'a, P>) -> Self {
        Self::recalling(call, &mut Answers::default())
    }

    /// Decides the call, running only the conditions that `answers` lacks. They must be for the
    /// same subject, row and input; the facts may have grown since.
    pub fn recalling(call: Call<'a, P>, answers: &mut Answers) -> Self {
        let (by_rules, findings) = findings(call, answers);
        let grant = match const { has_grant_terms::<P>() } {
            true => Grant::of(call, &findings),
            false => Grant::default(),
        };
        let objection = const { may_object::<P>() }.then(|| grant.objection(call)).flatten();
        let outcome = if by_rules == Outcome::Denied || objection.is_some() {
            Outcome::Denied
        } else {
            match applicable_rules(call) {
                Some(rules) if rules.is_empty() => by_rules,
                Some(_) if call.subject.principal().is_some() => Outcome::ApprovalRequired,
                _ => Outcome::Denied,
            }
        };
        Self { call, outcome, grant, by_rules, objection, findings, answers: answers.clone() }
    }

    /// The same decision with `input` in place of the call's, so that a token can be bound to that.
    /// No condition runs again.
    pub fn as_if<'b>(&'b self, input: Option<&'b P::Input>) -> Evaluation<'b, P> {
        let mut call = self.call;
        call.input = input.or(call.input);
        Evaluation::recalling(call, &mut self.answers.clone())
    }
}
