//! The gate's HTTP route, free of any framework's types.

use permdock_approvals::http::{Attempt, Exchange, Received, Reply, answer, invalid, receive};
use permdock_approvals::{PermDock, Refusal, RequestId};
use permdock_core::__private::{Arguments, OnCollectionWithInput};
use permdock_core::{Check, Permission, Report, Subject};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::judge::{imposed, tightened};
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

impl<P: Permission<Shape = OnCollectionWithInput, Input = GatedCall, Row: Sync>> Gate<P> {
    #[doc(hidden)]
    pub async fn serve<X: Exchange<Policy = P::Policy>>(
        &self,
        permdock: &PermDock<P::Policy>,
        exchange: &mut X,
    ) -> Reply {
        let Received { subject, body, sent, presented } =
            match receive::<P, Body, X>(permdock, exchange).await {
                Ok(received) => received,
                Err(refused) => return *refused,
            };
        let workspace = match Workspace::remote(body.workspace.as_deref().unwrap_or("/workspace")) {
            Ok(workspace) => workspace,
            Err(relative) => {
                return Reply::problem(
                    *invalid("workspace", &relative.to_string()),
                    exchange.path(),
                );
            }
        };
        let call = ToolCall::new(body.tool, body.input);
        let own = self.rule_on(&self.rules, &subject, &call, &workspace);
        let wanted = body.ask.then(|| Ruling {
            answer: Answer::Ask,
            reason: Because::Hook("the client's own rules ask".to_owned()),
        });
        let ruling = tightened(&self.rules, own, wanted);
        let gated = GatedCall::new(&call, workspace.to_string(), &ruling);
        let mut gated = GatedCall { resource: body.resource, ..gated };
        if let Some(theirs) = body.reason.filter(|theirs| *theirs != gated.reason) {
            gated.reason += &format!("; the client says: {theirs:.200}");
        }
        let passed = if body.observe {
            self.observe(permdock, &subject, &gated, ruling.answer).await
        } else {
            let arguments = Arguments { input: Some(&sent), ..Arguments::default() };
            let attempt =
                Attempt { adapter: X::ADAPTER, presented, arguments, imposed: imposed(&ruling) };
            let cleared = permdock.attempt::<P>(&subject, &gated, attempt).await;
            cleared.map(|clearance| Passed::Granted { request: clearance.request })
        };
        answer(permdock, exchange.path(), passed)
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
            summary = ?call.summary,
            resource = ?call.resource,
            ?would,
            ?reason,
            "PermDock observed a tool call, and did not enforce its answer"
        );
        Ok(Passed::Observed { would, reason })
    }
}
