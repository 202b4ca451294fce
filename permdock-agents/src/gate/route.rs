//! The gate's HTTP route, free of any framework's types.

use permdock_approvals::flow::{self, Arrival, Loader, Source};
use permdock_approvals::http::{
    Exchange, Reply, Responder, identify, invalid, presented, read_body,
};
use permdock_approvals::{PermDock, Refusal};
use permdock_core::engine::OnCollectionWithInput;
use permdock_core::{Check, Permission, Report, Subject};

use super::judge::tightened;
use super::wire::{GateOutcome, GateRequest};
use super::{Gate, GatedCall};
use crate::{Answer, Because, Ruling, ToolCall, Workspace};

/// An HTTP request to the gate, from which the flow reads the caller and the tool call.
struct Posted<'a, P: Permission, X> {
    gate: &'a Gate<P>,
    permdock: &'a PermDock<P::Policy>,
    exchange: &'a mut X,
}

/// Why a posted call stopped short of a grant.
enum Stop {
    Refused(Refusal),
    /// The client only wanted to know the answer.
    Observed(GateOutcome),
}

impl<T: Into<Refusal>> From<T> for Stop {
    fn from(refusal: T) -> Self {
        Self::Refused(refusal.into())
    }
}

impl<P, X> Source<P> for Posted<'_, P, X>
where
    P: Permission<Shape = OnCollectionWithInput, Input = GatedCall, Row: Sync>,
    X: Exchange<Policy = P::Policy>,
{
    type Stop = Stop;

    fn arrival(&self) -> Arrival {
        Arrival::presenting(X::ADAPTER, presented(self.exchange))
    }

    async fn locate(&mut self, _: &Subject<P::Policy>) -> Result<Option<Loader<()>>, Stop> {
        Ok(None)
    }

    fn has_body(&self) -> bool {
        true
    }

    async fn input(
        &mut self,
        subject: &Subject<P::Policy>,
        arrival: &mut Arrival,
    ) -> Result<GatedCall, Stop> {
        let Self { gate, permdock, .. } = *self;
        let (body, sent) = read_body::<GateRequest, X>(permdock, self.exchange).await?;
        let workspace = Workspace::remote(body.workspace.as_deref().unwrap_or("/workspace"))
            .map_err(|relative| invalid("workspace", &relative.to_string()))?;
        let call = ToolCall::new(body.tool, body.input);
        let own = gate.rule_on(&gate.rules, subject, &call, &workspace);
        let wanted = body.ask.then(|| Ruling {
            answer: Answer::Ask,
            reason: Because::Hook("the client's own rules ask".to_owned()),
        });
        let ruling = tightened(&gate.rules, own, wanted);
        let gated = GatedCall::new(&call, workspace.to_string(), &ruling, body.reason.as_deref());
        let gated = GatedCall { resource: body.resource, ..gated };
        if body.observe {
            return Err(Stop::Observed(
                gate.observe(permdock, subject, &gated, ruling.answer).await?,
            ));
        }
        arrival.sent = Some(sent);
        gated.describe(&ruling, arrival);
        Ok(gated)
    }
}

impl<P: Permission<Shape = OnCollectionWithInput, Input = GatedCall, Row: Sync>> Gate<P> {
    #[doc(hidden)]
    pub async fn serve<X: Exchange<Policy = P::Policy>>(
        &self,
        permdock: &PermDock<P::Policy>,
        exchange: &mut X,
    ) -> Reply {
        let enforced = async {
            let subject = identify::<P, X>(permdock, exchange).await?;
            let mut posted = Posted { gate: self, permdock, exchange };
            let checked = flow::check(permdock, &mut posted, subject, Default::default()).await?;
            Ok(GateOutcome::Granted { request: checked.spend(None).await?.clearance.request })
        };
        match enforced.await {
            Ok(outcome) | Err(Stop::Observed(outcome)) => Reply::json(200, &outcome),
            Err(Stop::Refused(refusal)) => {
                Responder::standard(permdock, exchange).refuse(refusal).reply
            }
        }
    }

    async fn observe(
        &self,
        permdock: &PermDock<P::Policy>,
        subject: &Subject<P::Policy>,
        call: &GatedCall,
        by_rules: Answer,
    ) -> Result<GateOutcome, Refusal> {
        let informed = permdock.inform(subject, &[Check::new(self.permission, call)]).await?;
        let report = informed.decide(self.permission, call).report();
        let by_policy = match report {
            Report::Granted { .. } => Answer::Allow,
            Report::ApprovalRequired { .. } => Answer::Ask,
            Report::Denied { .. } => Answer::Deny,
        };
        let (would, reason) = match by_policy > by_rules {
            true => (by_policy, "the policy".to_owned()),
            false => (by_rules, call.reason.clone()),
        };
        tracing::info!(
            caller = ?subject.identity().map(|caller| caller.id),
            tool = ?call.tool,
            summary = ?call.log_line(),
            resource = ?call.resource,
            ?would,
            ?reason,
            "PermDock observed a tool call, and did not enforce its answer"
        );
        Ok(GateOutcome::Observed { would, reason })
    }
}
