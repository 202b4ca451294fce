//! The gate's HTTP route, free of any framework's types.

use permdock_approvals::flow::{self, Arrival, Loader, Source};
use permdock_approvals::http::{
    Exchange, Reply, Responder, invalid, presented, read_body, refuse_inside_asking_layer,
};
use permdock_approvals::{BoxError, PermDock, Refusal, RequestId};
use permdock_core::engine::OnCollectionWithInput;
use permdock_core::{Check, Permission, Report, Subject};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::judge::tightened;
use super::{Gate, GatedCall};
use crate::{Answer, Because, Ruling, ToolCall, Workspace};

/// An unknown member is refused: a misspelt `ask` must not be read as none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Body {
    tool: String,
    input: Value,
    workspace: Option<String>,
    resource: Option<String>,
    #[serde(default)]
    ask: bool,
    reason: Option<String>,
    #[serde(default)]
    observe: bool,
}

#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
enum Passed {
    Granted {
        #[serde(skip_serializing_if = "Option::is_none")]
        request: Option<RequestId>,
    },
    Observed {
        would: Answer,
        reason: String,
    },
}

/// A request to the gate, as the source of a call.
struct Posted<'a, P: Permission, X> {
    gate: &'a Gate<P>,
    permdock: &'a PermDock<P::Policy>,
    exchange: &'a mut X,
}

/// Why a posted call was not enforced to its end.
enum Stop {
    Refused(Refusal),
    /// The client only wanted to know the answer.
    Observed(Passed),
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

    fn subject(&mut self) -> impl Future<Output = Result<Subject<P::Policy>, BoxError>> {
        self.exchange.subject()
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
        let (body, sent) = read_body::<Body, X>(permdock, self.exchange).await?;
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
            refuse_inside_asking_layer::<P>(permdock, exchange)?;
            let checked =
                flow::check(permdock, &mut Posted { gate: self, permdock, exchange }).await?;
            Ok(Passed::Granted { request: checked.spend(None).await?.clearance.request })
        };
        match enforced.await {
            Ok(passed) | Err(Stop::Observed(passed)) => Reply::json(200, &passed),
            Err(Stop::Refused(refusal)) => *Responder::of(permdock, exchange).refuse(refusal),
        }
    }

    async fn observe(
        &self,
        permdock: &PermDock<P::Policy>,
        subject: &Subject<P::Policy>,
        call: &GatedCall,
        by_rules: Answer,
    ) -> Result<Passed, Refusal> {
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
        Ok(Passed::Observed { would, reason })
    }
}
