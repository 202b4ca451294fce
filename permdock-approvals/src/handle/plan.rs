//! Asking for all the approvals of a plan before its first step runs.

use permdock_core::engine::{Answers, Scene};
use permdock_core::{Check, Policy, Report, Subject};
use uuid::Uuid;

use super::permdock::PermDock;
use super::refusal::Refusal;
use crate::error::ConfigError;
use crate::request::{PlanStep, Request};

/// One step of a plan.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// How it is decided now.
    pub report: Report,
    /// Its request, if it needs approval. One that was already live is returned as it is.
    pub request: Option<Request>,
}

impl<V: Policy> PermDock<V> {
    /// Simulates a plan, and makes one request for each step that needs approval.
    ///
    /// An approver can sign them in one action, with [`approve_each`](Self::approve_each) or in
    /// the inbox. There is no token for the whole plan: each step is resumed with its own, and
    /// decided again when it runs. After an error, calling again makes only the missing requests.
    pub async fn ask_plan(
        &self,
        subject: &Subject<V>,
        checks: &[Check<'_, V>],
    ) -> Result<Vec<Step>, Refusal> {
        let now = self.shared.ledger.now().as_second();
        let facts = self.facts(subject, checks, now).await?;
        let (scene, plan) =
            (Scene { subject, facts: Some(&facts), now }, Uuid::new_v4().to_string());
        let mut steps = Vec::new();
        for (check, step) in checks.iter().zip(1..) {
            let (report, proposal) = match check.evaluate(&scene, &mut Answers::default()) {
                Some(evaluation) => {
                    let report = evaluation.report();
                    let asks = matches!(report, Report::ApprovalRequired { .. });
                    (report, asks.then(|| evaluation.propose()))
                }
                None => (check.report(&scene), None),
            };
            let proposal = proposal.transpose().map_err(|cause| {
                ConfigError::Wiring(format!("step {step} needs approval, but {cause}"))
            })?;
            let mut request = None;
            if let Some(mut proposal) = proposal {
                proposal.ttl = proposal.ttl.min(self.window);
                request = Some(
                    self.shared
                        .ask(&proposal, "direct", Some(PlanStep { id: plan.clone(), step }))
                        .await?,
                );
            }
            steps.push(Step { report, request });
        }
        Ok(steps)
    }
}
