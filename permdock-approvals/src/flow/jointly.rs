//! Decides several checks as one call, which has one request and spends all or nothing.

use std::collections::HashSet;
use std::pin::pin;

use permdock_core::engine::{
    Answers, AnyEvaluation, AnyPart, Facts, Outcome, Part, Scene, Sent, propose_jointly,
};
use permdock_core::{Check, Policy, RuleRef, Subject};

use super::arrival::{Arrival, Envelope};
use super::decide::Decided;
use super::due::Due;
use crate::error::ConfigError;
use crate::handle::{Denied, InvalidRows, PermDock, Refusal};
use crate::request::holds_secret;

/// The most checks that one call may have.
pub const MAX_CHECKS: usize = 1_000;

/// Some checks, with all that is known of them.
struct Batch<'a, V: Policy> {
    scene: Scene<'a, V>,
    checks: &'a [Check<'a, V>],
}

impl<V: Policy> Batch<'_, V> {
    /// No condition runs again whose answer is in `answers`.
    fn evaluate(
        &self,
        answers: &mut [Answers],
    ) -> Result<Vec<Box<dyn AnyEvaluation + '_>>, ConfigError> {
        let each = self.checks.iter().zip(answers);
        let evaluations: Option<_> =
            each.map(|(check, answers)| check.evaluate(&self.scene, answers)).collect();
        evaluations.ok_or(ConfigError::Setting(
            "a check by key names no permission that takes its row; make the checks that are enforced with `Check::new`",
        ))
    }
}

impl<V: Policy> PermDock<V> {
    /// `envelope` is awaited only if the call needs approval, and `arrival` has none.
    pub(crate) async fn check_jointly(
        &self,
        subject: &Subject<V>,
        checks: &[Check<'_, V>],
        mut arrival: Arrival,
        envelope: impl Future<Output = Result<Envelope, Refusal>>,
    ) -> Result<Box<Due>, Refusal> {
        InvalidRows::check_count(checks.len(), MAX_CHECKS)?;
        let mut envelope = pin!(envelope);
        loop {
            // After a wait the rows are still the caller's, but the time and the facts are read again.
            let deciding = self.decide_jointly(subject, checks, &mut arrival, envelope.as_mut());
            if let Decided::Due(due) = Box::pin(deciding).await? {
                return Ok(due);
            }
        }
    }

    async fn decide_jointly(
        &self,
        subject: &Subject<V>,
        checks: &[Check<'_, V>],
        arrival: &mut Arrival,
        envelope: impl Future<Output = Result<Envelope, Refusal>>,
    ) -> Result<Decided, Refusal> {
        let (shared, adapter, now) = (&self.shared, arrival.adapter, self.now().as_second());
        let mut facts = Facts { sent: arrival.sent.as_deref().map(Sent::of), ..Facts::default() };
        let mut answers = vec![Answers::default(); checks.len()];
        let wanted = |facts: &Facts| {
            let batch = Batch { scene: Scene { subject, facts: Some(facts), now }, checks };
            let evaluations = batch.evaluate(&mut answers).unwrap_or_default();
            evaluations.iter().map(|evaluation| evaluation.missing_facts()).collect()
        };
        shared.load(subject, &mut facts, wanted).await?;
        let batch = Batch { scene: Scene { subject, facts: Some(&facts), now }, checks };
        let parts = self.allowed_parts(subject, &batch.evaluate(&mut answers)?, adapter)?;
        let asking = parts.iter().position(|(part, _)| part.outcome == Outcome::ApprovalRequired);
        let due =
            |approval, token| Due::of(shared, subject, parts.clone(), approval, token, adapter);
        let unapproved = due(None, None);
        unapproved.refuse_over_quota()?;
        let counts = parts.iter().any(|(part, _)| part.grant.metered.is_some());
        arrival.refuse_if_read_only(asking.is_some() || counts)?;
        let Some(asking) = asking else {
            return Ok(Decided::Due(unapproved));
        };
        let Some((envelope, arrival)) = arrival.open(envelope).await? else {
            return Ok(Decided::Waited);
        };
        let mut proposal = {
            let evaluations = batch.evaluate(&mut answers)?;
            let evaluations = Vec::from_iter(evaluations.iter().map(|it| &**it as &dyn AnyPart));
            propose_jointly(subject, &evaluations, envelope.arguments(arrival.sent.as_deref()))
                .map_err(|cause| {
                    ConfigError::Wiring(format!(
                        "a call for several rows needs approval, but {cause}"
                    ))
                })?
        };
        proposal.ttl = proposal.ttl.min(self.window);
        let token = (shared.is_logged() && !holds_secret(&proposal)).then_some(proposal.token);
        match shared.approval(&proposal, envelope.presented, adapter).await {
            Ok(approval) => Ok(Decided::Due(due(Some(approval), token))),
            Err(halt) => Err(due(None, token).refuse(halt, asking)),
        }
    }

    /// The checks, unless one is denied or they cannot be one call.
    fn allowed_parts(
        &self,
        subject: &Subject<V>,
        evaluations: &[Box<dyn AnyEvaluation + '_>],
        adapter: &'static str,
    ) -> Result<Vec<(Part, Option<RuleRef>)>, Refusal> {
        let parts = Vec::from_iter(evaluations.iter().map(|it| (it.part(), it.deciding_rule())));
        let denied =
            evaluations.iter().zip(&parts).filter(|(_, (part, _))| part.outcome == Outcome::Denied);
        // A concealed row comes first, as a missing one does, or the two could be told apart.
        let denied = denied.map(|(evaluation, part)| (evaluation.refused(None), part));
        if let Some((refused, (part, rule))) = denied.min_by_key(|(refused, _)| !refused.concealed)
        {
            let mut denied = Denied::new(refused, None, subject.principal().is_none(), part.now);
            denied.row.clone_from(&part.row);
            let (shared, refusal) = (&self.shared, Refusal::Denied(denied));
            let event = shared
                .is_logged()
                .then(|| shared.event(subject, part, rule.clone(), None, adapter));
            shared.announce(part.permission, event, Err(&refusal));
            return Err(refusal);
        }
        let (mut rows, mut tenants) = (HashSet::new(), HashSet::new());
        for (part, _) in &parts {
            if part.row.is_some() && !rows.insert((part.resource, &part.tenant, &part.row)) {
                return Err(InvalidRows::Repeated(part.resource).into());
            }
            tenants.extend((part.outcome == Outcome::ApprovalRequired).then_some(&part.tenant));
        }
        match tenants.len() {
            ..=1 => Ok(parts),
            _ => Err(InvalidRows::SeveralTenants.into()),
        }
    }
}
