//! One run of an agent, and what people change about it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use permdock_approvals::flow::{Arrival, Presented};
use permdock_approvals::{
    Clearance, PermDock, Refusal, RequestError, RequestId, Status, Timestamp,
};
use permdock_core::engine::OnCollectionWithInput;
use permdock_core::{Identity, Permission, Subject};
use serde::{Deserialize, Serialize};

use super::{Gate, GatedCall};
use crate::{Answer, BypassNotAllowed, Mode, Rule, ToolCall, ToolRules, Workspace};

/// A thread remembers the suggested rules of this many of its latest requests.
const REMEMBERED: usize = 100;

/// One run of an agent: its workspace, its mode, and the rules that approvers have kept for it.
#[derive(Debug)]
pub struct Thread<P: Permission> {
    gate: Gate<P>,
    permdock: PermDock<P::Policy>,
    id: String,
    workspace: Workspace,
    state: Arc<Mutex<State>>,
    /// The threads above a subagent's. They are read at each call, so that a change of their mode
    /// applies at once.
    ancestors: Vec<Arc<Mutex<State>>>,
}

#[derive(Debug)]
struct State {
    rules: ToolRules,
    changes: Vec<Change>,
    suggested: VecDeque<(RequestId, Vec<Rule>)>,
}

/// What a person changed about a [`Thread`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Change {
    /// They switched its mode.
    Mode {
        /// The new mode.
        mode: Mode,
        /// Who.
        by: Identity,
        /// When.
        at: Timestamp,
    },
    /// They kept a rule that allows calls like the one that they approved.
    Kept {
        /// The rule.
        rule: Rule,
        /// The request that they approved.
        request: RequestId,
        /// Who.
        by: Identity,
        /// When.
        at: Timestamp,
    },
}

/// Why a [`Thread`] was not changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ThreadError {
    /// The subject is not a person. An agent must not loosen its own rules.
    #[error("only a person can change a thread, not an agent or an API key")]
    NotHuman,
    /// The mode is `bypass`, which the thread's rules do not allow.
    #[error(transparent)]
    Bypass(#[from] BypassNotAllowed),
    /// The rule is not among [`Thread::suggestions`].
    #[error("that rule was not suggested for that request in this thread")]
    NotSuggested,
    /// The subject is not the request's only approver. One person must not waive an approval that
    /// took several.
    #[error("a rule can be kept only by the one person whose signature approved the request")]
    NotTheApprover,
    /// The request could not be read.
    #[error(transparent)]
    Request(#[from] RequestError),
}

impl<P: Permission<Shape = OnCollectionWithInput, Input = GatedCall>> Gate<P> {
    /// Starts a thread. An approval given in it can be spent only in a thread of the same `id`.
    pub fn thread(
        &self,
        permdock: &PermDock<P::Policy>,
        id: impl Into<String>,
        workspace: Workspace,
    ) -> Thread<P> {
        Thread {
            gate: self.clone(),
            permdock: permdock.clone(),
            id: id.into(),
            workspace,
            state: State::new(self.rules.clone()),
            ancestors: Vec::new(),
        }
    }
}

impl<P: Permission<Shape = OnCollectionWithInput, Input = GatedCall>> Thread<P> {
    /// Caps this thread, and every subagent of it: the stricter answer wins.
    #[must_use]
    pub fn capped_by(self, ceiling: &ToolRules) -> Self {
        let mut state = lock(&self.state);
        state.rules = state.rules.capped_by(ceiling);
        drop(state);
        self
    }

    /// A thread for a subagent or a handoff, with its own `rules`. Each of its calls is also capped
    /// by this thread's rules and mode at that moment. It has the same hooks and approvers.
    #[must_use]
    pub fn subagent(&self, name: &str, rules: ToolRules) -> Self {
        Self {
            state: State::new(rules),
            ancestors: self.ancestors.iter().chain([&self.state]).cloned().collect(),
            ..self.gate.thread(
                &self.permdock,
                format!("{}/{name}", self.id),
                self.workspace.clone(),
            )
        }
    }

    /// Decides a call, and asks for approval if it needs one. Run it only on `Ok`.
    ///
    /// Once it is approved, the same call passes once, with no token to carry.
    pub async fn check(
        &self,
        subject: &Subject<P::Policy>,
        call: &ToolCall,
    ) -> Result<Clearance, Refusal> {
        let rules = self.rules();
        let rule_on = |rules: &ToolRules| self.gate.rule_on(rules, subject, call, &self.workspace);
        let ruling = rule_on(&rules);
        let gated = GatedCall::new(call, self.workspace.to_string(), &ruling, None);
        let gated = GatedCall { thread: Some(self.id.clone()), ..gated };
        let mut arrival = Arrival::presenting("agent", Presented::Itself);
        gated.describe(&ruling, &mut arrival);
        let result = self.permdock.attempt::<P>(subject, &gated, arrival).await;
        if let (Err(Refusal::ApprovalRequired(request)), true) = (&result, gated.asks) {
            let mut useful = call.suggested_rules();
            useful.retain(|rule| {
                let loosened = rules.with_allow(rule.clone());
                loosened.decide(call, &self.workspace).answer == Answer::Allow
            });
            lock(&self.state).remember(request.id, useful);
        }
        result
    }

    /// The rules that the approver of one of this thread's requests may [`keep`](Self::keep),
    /// narrowest first. There are none where keeping one would not stop the asking.
    pub fn suggestions(&self, request: RequestId) -> Vec<Rule> {
        let state = lock(&self.state);
        let found = state.suggested.iter().find(|(id, _)| *id == request);
        found.map(|(_, rules)| rules.clone()).unwrap_or_default()
    }

    /// Lets later calls that match `rule` run in this thread without asking.
    ///
    /// `approver` has just approved `request`, alone.
    pub async fn keep(
        &self,
        approver: &Subject<P::Policy>,
        request: RequestId,
        rule: Rule,
    ) -> Result<(), ThreadError> {
        let by = person(approver)?;
        if !self.suggestions(request).contains(&rule) {
            return Err(ThreadError::NotSuggested);
        }
        let approved = self.permdock.request(approver, request).await?;
        match (approved.status, approved.approvals.as_slice()) {
            (Status::Approved, [only]) if only.by == by.id && only.issuer == by.issuer => {
                self.record(Change::Kept { rule, request, by, at: self.permdock.now() })
            }
            _ => Err(ThreadError::NotTheApprover),
        }
    }

    /// The mode in force.
    pub fn mode(&self) -> Mode {
        lock(&self.state).rules.mode()
    }

    /// Switches the mode from the next call on. Your app decides whose thread it is.
    pub fn set_mode(&self, by: &Subject<P::Policy>, mode: Mode) -> Result<(), ThreadError> {
        self.record(Change::Mode { mode, by: person(by)?, at: self.permdock.now() })
    }

    /// Every change so far, in order. Store them with the conversation, out of the agent's reach.
    pub fn changes(&self) -> Vec<Change> {
        lock(&self.state).changes.clone()
    }

    /// Makes the [`changes`](Self::changes) of an earlier process again.
    pub fn restore(self, changes: impl IntoIterator<Item = Change>) -> Result<Self, ThreadError> {
        changes.into_iter().try_for_each(|change| lock(&self.state).apply(change))?;
        Ok(self)
    }

    fn record(&self, change: Change) -> Result<(), ThreadError> {
        lock(&self.state).apply(change.clone())?;
        tracing::info!(thread = ?self.id, ?change, "a person changed an agent's thread");
        Ok(())
    }

    fn rules(&self) -> ToolRules {
        let own = lock(&self.state).rules.clone();
        self.ancestors.iter().fold(own, |rules, ancestor| {
            let above = lock(ancestor).rules.clone();
            // The mode is set explicitly, because a ceiling without one restricts only the calls
            // that its rules list.
            rules.capped_by(&above.with_mode(above.mode()).unwrap_or(above))
        })
    }
}

impl State {
    fn new(rules: ToolRules) -> Arc<Mutex<Self>> {
        Arc::new(Mutex::new(Self { rules, changes: Vec::new(), suggested: VecDeque::new() }))
    }

    fn apply(&mut self, change: Change) -> Result<(), ThreadError> {
        let rules = &self.rules;
        self.rules = match &change {
            Change::Mode { mode, .. } => rules.with_mode(*mode)?,
            Change::Kept { rule, .. } => rules.with_allow(rule.clone()),
        };
        self.changes.push(change);
        Ok(())
    }

    fn remember(&mut self, request: RequestId, rules: Vec<Rule>) {
        self.suggested.retain(|(id, _)| *id != request);
        self.suggested.truncate(REMEMBERED - 1);
        self.suggested.push_front((request, rules));
    }
}

fn person<V: permdock_core::Policy>(subject: &Subject<V>) -> Result<Identity, ThreadError> {
    subject.identity().filter(|_| subject.is_human()).ok_or(ThreadError::NotHuman)
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
