//! Decision events.

use jiff::Timestamp;
use permdock_core::{Actor, Denial, Identity, Obligation, RuleRef, Token};
use serde::Serialize;
use tracing::field::debug;

use crate::error::BoxError;
use crate::request::{RequestId, ResourceRef};

/// How an enforced call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It went ahead, also after an approval.
    Granted,
    /// It was refused.
    Denied,
    /// It waits for approval.
    ApprovalRequired,
}

impl Outcome {
    pub(crate) const fn as_str(self) -> &'static str {
        match self {
            Self::Granted => "granted",
            Self::Denied => "denied",
            Self::ApprovalRequired => "approval-required",
        }
    }
}

/// What an app's own checks made of a call that PermDock only observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Observation {
    /// Whether they let it through, if that is known.
    pub old_code_allowed: Option<bool>,
    /// Whether enforcing would have done the same. A call that needs approval would not have run.
    pub agrees: Option<bool>,
}

/// One enforced or observed decision. It names the row and its tenant, and holds no other data of the row or
/// the input.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DecisionEvent {
    /// When.
    pub at: Timestamp,
    /// How it ended.
    pub outcome: Outcome,
    /// The permission's key.
    pub permission: &'static str,
    /// The tenant that the call concerns: the row's or the input's, else the principal's.
    pub tenant: Option<String>,
    /// The resource, and the row's id.
    pub resource: ResourceRef,
    /// The rule that granted, asked or denied. A call that nothing allows has none.
    pub rule: Option<RuleRef>,
    /// On whose authority, unless the caller is anonymous.
    pub principal: Option<Identity>,
    /// Through which agent.
    pub actor: Option<Actor>,
    /// The call's token. An ask and its resume share it. A denial by the policy has none, and
    /// neither has a call in which a secret was found.
    pub token: Option<Token>,
    /// The request that the call opened, spent or failed to spend.
    pub request: Option<RequestId>,
    /// Why it was denied.
    pub denials: Vec<Denial>,
    /// The obligations that the handler was given, including the reason for any broken glass.
    pub obligations: Vec<Obligation>,
    /// The role names that the subject stated and that the policy does not define.
    pub unknown_roles: Vec<String>,
    /// Where the call came from, such as `axum`.
    pub adapter: &'static str,
    /// Present if the call was only observed, so that the outcome had no effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<Observation>,
}

/// Receives every decision that the handle enforces. Closures implement it.
///
/// Each sink has a thread of its own, so it may block. While it is more than 4,096 events behind,
/// new ones are dropped and counted. An error or a panic is logged, and changes nothing else.
pub trait DecisionSink: Send + 'static {
    /// Handles one event.
    fn record(&mut self, event: &DecisionEvent) -> Result<(), BoxError>;
}

impl<F: FnMut(&DecisionEvent) -> Result<(), BoxError> + Send + 'static> DecisionSink for F {
    fn record(&mut self, event: &DecisionEvent) -> Result<(), BoxError> {
        self(event)
    }
}

/// Logs each decision through `tracing`: at `INFO`, with the target `permdock::decision`, inside
/// the span of the call.
#[derive(Clone, Copy, Debug, Default)]
pub struct TracingSink;

impl DecisionSink for TracingSink {
    fn record(&mut self, event: &DecisionEvent) -> Result<(), BoxError> {
        let principal = event.principal.as_ref();
        let own_tenant = principal.and_then(|principal| principal.tenant.as_ref());
        let some = |items: Vec<String>| (!items.is_empty()).then(|| debug(items));
        // Whatever a caller chose is written with `Debug`, which escapes it.
        tracing::info!(
            target: "permdock::decision",
            outcome = event.outcome.as_str(),
            permission = event.permission,
            row = event.resource.id.as_ref().map(debug),
            rule = event.rule.as_ref().map(display),
            principal = principal.map(|principal| debug(&principal.id)),
            issuer = principal.and_then(|principal| principal.issuer.as_ref()).map(debug),
            tenant = event.tenant.as_ref().map(debug),
            principal_tenant = own_tenant.filter(|&own| Some(own) != event.tenant.as_ref()).map(debug),
            actor = event.actor.as_ref().map(|actor| debug(&actor.id)),
            token = event.token.map(display),
            request = event.request.map(display),
            denials = some(event.denials.iter().map(ToString::to_string).collect()),
            obligations = (!event.obligations.is_empty()).then(|| debug(&event.obligations)),
            unknown_roles = some(event.unknown_roles.clone()),
            adapter = event.adapter,
            observed = event.observed.map(|_| true),
            old_code_agrees = event.observed.and_then(|observed| observed.agrees),
        );
        Ok(())
    }
}
