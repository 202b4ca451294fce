//! Loads a call's facts, decides it, and checks its token. Nothing here spends.

use permdock_core::engine::{
    Answers, AnyPart, Arguments, Call, Evaluation, Facts, Outcome, Proposal, Sent, features,
    has_grant_terms,
};
use permdock_core::{Denial, Permission, Policy, Token};

use super::approval::Halt;
use super::arrival::{Arrival, Envelope, Imposed, Presented, Reshape};
use super::due::Due;
use crate::error::{ConfigError, Outage};
use crate::handle::{Denied, PermDock, Refusal};
use crate::request::{RequestId, holds_secret};
use crate::secrets::names_a_secret;
use crate::{events, telemetry};

/// What has been learnt about one call on one row.
#[derive(Default)]
pub(super) struct Known {
    pub(super) facts: Facts,
    answers: Answers,
}

impl From<Answers> for Known {
    fn from(answers: Answers) -> Self {
        Self { answers, ..Self::default() }
    }
}

pub(super) enum Decided {
    /// The call may run once this is spent.
    Due(Box<Due>),
    /// The caller kept the decision waiting for its envelope, so the row and the time are stale.
    Waited,
}

impl<V: Policy> PermDock<V> {
    /// Whether the call is granted with nothing to load, spend or tell.
    #[inline]
    pub(super) fn clears_at_once<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        answers: &mut Answers,
    ) -> bool {
        let plain = const { !has_grant_terms::<P>() && !features::<P>().needs_facts() };
        let clears = plain
            && self.shared.sinks.is_empty()
            && call.outcome_noting(answers) == Outcome::Granted;
        if clears {
            telemetry::decision(P::KEY, events::Outcome::Granted.as_str(), None);
        }
        clears
    }

    /// Refuses a caller whom no allow could match, whatever the input.
    pub(super) async fn admit<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        mut known: Known,
        adapter: &'static str,
    ) -> Result<(), Refusal> {
        let evaluation = match const { features::<P>().stored_relations } {
            true => self.evaluate(call, &mut known).await?,
            false => Evaluation::recalling(call, &mut known.answers),
        };
        if evaluation.could_allow() { Ok(()) } else { Err(self.deny(&evaluation, adapter)) }
    }

    /// `envelope` is awaited only if the call needs approval, and `arrival` has none yet.
    pub(super) async fn decide<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        mut known: Known,
        arrival: &mut Arrival,
        envelope: impl Future<Output = Result<Envelope, Refusal>>,
    ) -> Result<Decided, Refusal> {
        let adapter = arrival.adapter;
        known.facts.sent =
            arrival.sent.as_deref().filter(|_| const { features::<P>().fields }).map(Sent::of);
        let evaluation = self.evaluate(call, &mut known).await?;
        let asks = match (evaluation.outcome, &arrival.imposed) {
            // Whom the policy refuses anyway learns nothing of the other rules.
            (_, Some(Imposed::Denial(denial))) if evaluation.could_allow() => {
                return Err(self.refuse(
                    &evaluation,
                    Halt::Denied(denial.clone(), None),
                    None,
                    adapter,
                ));
            }
            (Outcome::Denied, _) | (_, Some(Imposed::Denial(_))) => {
                return Err(self.deny(&evaluation, adapter));
            }
            (Outcome::Granted, Some(Imposed::Approval(fix))) => {
                let wiring =
                    format!("this call must be approved, but `{}` does not ask; {fix}", P::KEY);
                return Err(ConfigError::Wiring(wiring).into());
            }
            (outcome, _) => outcome == Outcome::ApprovalRequired,
        };
        arrival.refuse_if_read_only(asks || evaluation.grant.metered.is_some())?;
        let (mut approval, mut token) = (None, None);
        let is_logged = self.shared.is_logged();
        if asks {
            let Some((envelope, arrival)) = arrival.open(envelope).await? else {
                return Ok(Decided::Waited);
            };
            let proposal = self
                .proposal(&evaluation, envelope, arrival.sent.as_deref(), arrival.former_input)
                .await?;
            let found = self.shared.approval(&proposal, envelope.presented, adapter).await;
            // Whoever reads the log could test guesses at a secret against the token.
            token = (is_logged && !holds_secret(&proposal)).then_some(proposal.token);
            approval = Some(found.map_err(|halt| self.refuse(&evaluation, halt, token, adapter))?);
        } else if is_logged && !has_secret(call, arrival) {
            token = Some(evaluation.token());
        }
        let part = (evaluation.part(), is_logged.then(|| evaluation.deciding_rule()).flatten());
        Ok(Decided::Due(Due::of(&self.shared, call.subject, vec![part], approval, token, adapter)))
    }

    pub(super) async fn evaluate<'a, P: Permission<Policy = V>>(
        &self,
        call: Call<'a, P>,
        Known { facts, answers }: &'a mut Known,
    ) -> Result<Evaluation<'a, P>, Outage> {
        if const { features::<P>().needs_facts() } {
            let wanted = |facts: &Facts| {
                vec![Evaluation::recalling(call.knowing(facts), answers).missing_facts()]
            };
            self.shared.load(call.subject, facts, wanted).await?;
        }
        Ok(Evaluation::recalling(call.knowing(facts), answers))
    }

    /// The call's proposal, under its former token if that is the one that is presented or open.
    async fn proposal<P: Permission<Policy = V>>(
        &self,
        evaluation: &Evaluation<'_, P>,
        envelope: &Envelope,
        sent: Option<&[u8]>,
        former_input: Option<Reshape>,
    ) -> Result<Proposal, Refusal> {
        let arguments = envelope.arguments(sent);
        let mut proposal = bind(evaluation, arguments)?;
        proposal.ttl = proposal.ttl.min(self.window);
        let is_current =
            matches!(envelope.presented, Presented::Token(token) if token == proposal.token);
        if is_current || (envelope.former_extras.is_none() && former_input.is_none()) {
            return Ok(proposal);
        }
        let Proposal { token, call, state, .. } = {
            let input =
                former_input.zip(evaluation.call.input).and_then(|(reshape, input)| reshape(input));
            let input = input.as_ref().and_then(|input| input.downcast_ref());
            let extras = envelope.former_extras.as_ref().unwrap_or(&envelope.extras);
            bind(&evaluation.as_if(input), Arguments { extras, ..arguments })?
        };
        let is_meant = token != proposal.token
            && match envelope.presented {
                Presented::Token(presented) => presented == token,
                Presented::Garbage => false,
                // One that has ended is left behind, since repeating it would show only what it did.
                Presented::Nothing | Presented::Itself => {
                    self.shared.ledger.latest(token).await?.is_some_and(|request| request.is_open())
                }
            };
        Ok(if is_meant { Proposal { token, call, state, ..proposal } } else { proposal })
    }

    /// The policy's own denial, which the sinks are told of.
    #[cold]
    pub(crate) fn deny<P: Permission<Policy = V>>(
        &self,
        evaluation: &Evaluation<'_, P>,
        adapter: &'static str,
    ) -> Refusal {
        self.told(evaluation, denied(evaluation, None, None), None, adapter)
    }

    /// The refusal of a call that the policy allows. `token` is for its event.
    fn refuse<P: Permission<Policy = V>>(
        &self,
        evaluation: &Evaluation<'_, P>,
        halt: Halt,
        token: Option<Token>,
        adapter: &'static str,
    ) -> Refusal {
        let refusal = match halt {
            Halt::Denied(denial, request) => denied(evaluation, Some(denial), request),
            Halt::Refused(refusal) => refusal,
        };
        self.told(evaluation, refusal, token, adapter)
    }

    fn told<P: Permission<Policy = V>>(
        &self,
        evaluation: &Evaluation<'_, P>,
        refusal: Refusal,
        token: Option<Token>,
        adapter: &'static str,
    ) -> Refusal {
        let (shared, subject) = (&self.shared, evaluation.call.subject);
        let event = shared.is_logged().then(|| {
            shared.event(subject, &evaluation.part(), evaluation.deciding_rule(), token, adapter)
        });
        shared.announce(P::KEY, event, Err(&refusal));
        refusal
    }
}

/// Whether the token of a call that needs no approval would bind a secret.
fn has_secret<P: Permission>(call: Call<'_, P>, arrival: &Arrival) -> bool {
    arrival.envelope.as_ref().is_some_and(|envelope| envelope.has_secret)
        || serde_json::to_value(call.input).is_ok_and(|input| names_a_secret(&input))
}

fn bind<P: Permission>(
    evaluation: &Evaluation<'_, P>,
    arguments: Arguments<'_>,
) -> Result<Proposal, ConfigError> {
    evaluation
        .propose(arguments)
        .map_err(|cause| ConfigError::Wiring(format!("`{}` needs approval, but {cause}", P::KEY)))
}

fn denied<P: Permission>(
    evaluation: &Evaluation<'_, P>,
    denial: Option<Denial>,
    request: Option<RequestId>,
) -> Refusal {
    let call = evaluation.call;
    let anonymous = call.subject.principal().is_none();
    Refusal::Denied(Denied::new(evaluation.refused(denial), request, anonymous, call.now()))
}
