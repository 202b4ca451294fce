//! Tool rules and hooks, in front of one permission.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use permdock_approvals::flow::Imposed;
use permdock_core::engine::OnCollectionWithInput;
use permdock_core::{Denial, Detail, Permission, Subject};

use super::GatedCall;
use crate::{Answer, Because, Mode, Ruling, ToolCall, ToolRules, Workspace};

const FIX: &str = "add `ask(…).when(|call, _| call.asks).approval(…)` to the policy";

type Hook<V> = Arc<dyn Fn(&Subject<V>, &ToolCall) -> Option<Answer> + Send + Sync>;

/// Puts tool rules in front of a permission, whose policy says who may call tools and who approves.
///
/// A call runs only if both let it. Start a [`thread`](Self::thread) for an agent in this process,
/// or mount the gate with an adapter's `gate_routes`.
#[must_use]
pub struct Gate<P: Permission> {
    pub(super) permission: P,
    pub(super) rules: ToolRules,
    before_tool: Vec<Hook<P::Policy>>,
    permission_request: Vec<Hook<P::Policy>>,
}

impl<P: Permission<Shape = OnCollectionWithInput, Input = GatedCall>> Gate<P> {
    /// `permission` is a collection action whose input is [`GatedCall`].
    pub fn new(permission: P, rules: ToolRules) -> Self {
        Self { permission, rules, before_tool: Vec::new(), permission_request: Vec::new() }
    }

    /// Adds a hook that may ask for, or deny, any call. It cannot loosen an answer.
    pub fn before_tool(
        mut self,
        hook: impl Fn(&Subject<P::Policy>, &ToolCall) -> Option<Answer> + Send + Sync + 'static,
    ) -> Self {
        self.before_tool.push(Arc::new(hook));
        self
    }

    /// Adds a hook that may allow or deny a call for which the rules would ask a person.
    ///
    /// It cannot allow past the config guard, a protected path, a rule that might match, a ceiling,
    /// a `before_tool` hook or the policy.
    pub fn permission_request(
        mut self,
        hook: impl Fn(&Subject<P::Policy>, &ToolCall) -> Option<Answer> + Send + Sync + 'static,
    ) -> Self {
        self.permission_request.push(Arc::new(hook));
        self
    }

    /// Decides a call by `rules` and the gate's hooks. A thread passes its own copy of the rules,
    /// which people may have changed.
    pub(super) fn rule_on(
        &self,
        rules: &ToolRules,
        subject: &Subject<P::Policy>,
        call: &ToolCall,
        workspace: &Workspace,
    ) -> Ruling {
        let strictest = |hooks: &[Hook<P::Policy>], name: &str| {
            let answers = hooks.iter().filter_map(|hook| {
                catch_unwind(AssertUnwindSafe(|| hook(subject, call))).unwrap_or(Some(Answer::Deny))
            });
            answers.max().map(|answer| Ruling { answer, reason: Because::Hook(name.to_owned()) })
        };
        let ruling = rules.decide_with(call, workspace, |own| {
            let answered = (own.answer == Answer::Ask)
                .then(|| strictest(&self.permission_request, "permission_request"))
                .flatten();
            let needs_a_person = !matches!(own.reason, Because::Rule(_) | Because::Mode(_));
            let counts = |hook: &Ruling| match hook.answer {
                Answer::Allow => !needs_a_person,
                Answer::Ask => false,
                Answer::Deny => true,
            };
            answered.filter(counts).unwrap_or(own)
        });
        tightened(rules, ruling, strictest(&self.before_tool, "before_tool"))
    }
}

/// The stricter of two rulings. If `other` is stricter, `dont_ask` makes it a denial, since nobody
/// is there to answer.
pub(super) fn tightened(rules: &ToolRules, ruling: Ruling, other: Option<Ruling>) -> Ruling {
    match other.filter(|other| other.answer > ruling.answer) {
        Some(other) if rules.mode() == Mode::DontAsk => Ruling { answer: Answer::Deny, ..other },
        stricter => stricter.unwrap_or(ruling),
    }
}

pub(super) fn imposed(ruling: &Ruling) -> Option<Imposed> {
    match ruling.answer {
        Answer::Allow => None,
        Answer::Ask => Some(Imposed::Approval(FIX)),
        Answer::Deny => {
            let detail = Detail::ToolRule { name: ruling.reason.to_string() };
            Some(Imposed::Denial(Denial::new(permdock_core::Reason::Deny, Some(detail))))
        }
    }
}

impl<P: Permission> Clone for Gate<P> {
    fn clone(&self) -> Self {
        Self {
            permission: self.permission,
            rules: self.rules.clone(),
            before_tool: self.before_tool.clone(),
            permission_request: self.permission_request.clone(),
        }
    }
}

impl<P: Permission> fmt::Debug for Gate<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gate").field(&P::KEY).finish()
    }
}
