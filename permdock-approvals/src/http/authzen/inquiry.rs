//! Answers the questions of one request: subject, row and input, facts, decision.

use permdock_core::engine::{Facts, HeldRoles, Place, Scene, Sent};
use permdock_core::{Policy, Problem, Subject};
use serde_json::{Value, json};

use super::action::{AccessDecision, Action, Data, Erased};
use super::pdp::Settings;
use super::question::{Batch, Named, Question};
use crate::deadline::within;
use crate::error::ConfigError;
use crate::handle::PermDock;
use crate::http::problems::{misconfigured, unavailable};

pub(super) struct Inquiry<'a, V: Policy> {
    settings: &'a Settings<V>,
    permdock: &'a PermDock<V>,
    /// The tenant of the service that is asking.
    tenant: Option<String>,
    /// The subject and the row that were last looked up. They are kept because a batch's items
    /// mostly share one or the other.
    subject: Option<(Named<'a>, Option<Subject<V>>)>,
    row: Option<(Named<'a>, Option<Erased>)>,
}

impl<'a, V: Policy> Inquiry<'a, V> {
    pub(super) fn new(
        settings: &'a Settings<V>,
        permdock: &'a PermDock<V>,
        caller: &Subject<V>,
    ) -> Self {
        // A caller may choose its tenant, so naming one must not be enough to ask about its people.
        let here = Place { now: permdock.now().as_second(), ..Place::default() };
        let is_member = HeldRoles::of(caller, here).member;
        let tenant = caller.identity().and_then(|caller| caller.tenant).filter(|_| is_member);
        Self { settings, permdock, tenant, subject: None, row: None }
    }

    pub(super) async fn evaluate(
        &mut self,
        question: Question<'a>,
    ) -> Result<AccessDecision, Box<Problem>> {
        let (subject, (name, properties), resource) =
            (question.subject()?, question.action()?, question.resource()?);
        let found = self.actions_of(resource).into_iter().find(|action| action.name == name);
        let Some(action) = found else {
            return Ok(AccessDecision::no("unknown-action"));
        };
        let input = read_input(action, properties)?;
        self.find_subject(subject).await?;
        if self.subject().is_none() {
            return Ok(AccessDecision::no("unknown-subject"));
        }
        if action.has_row {
            self.find_row(resource).await?;
            if self.row().is_none() {
                return Ok(AccessDecision::not_found());
            }
        }
        let sent = properties.filter(|_| input.is_some());
        let sent = sent.map(|sent| Sent::of(sent.to_string().as_bytes()));
        let facts = Facts { sent, ..Facts::default() };
        let mut answers = self.decide(&[action], input.as_ref(), facts).await?;
        Ok(answers.pop().unwrap_or_else(|| AccessDecision::new(false)))
    }

    /// Answers a batch. A malformed item fails by itself, but an outage fails the whole batch, so
    /// that it cannot be mistaken for a denial.
    pub(super) async fn evaluate_all(
        &mut self,
        batch: Batch<'a>,
    ) -> Result<Vec<AccessDecision>, Box<Problem>> {
        let mut answers = Vec::new();
        for question in batch.questions {
            let answer = match self.evaluate(question).await {
                Ok(answer) if self.settings.brief_batches && !answer.decision => {
                    AccessDecision::new(false)
                }
                Ok(answer) => answer,
                Err(problem) if problem.status == 400 => AccessDecision::new(false)
                    .with("error", json!({ "status": problem.status, "message": problem.detail })),
                Err(problem) => return Err(problem),
            };
            let is_last = batch.stop_at == Some(answer.decision);
            answers.push(answer);
            if is_last {
                break;
            }
        }
        Ok(answers)
    }

    /// The names of the actions that are granted, whatever their input.
    pub(super) async fn search(
        &mut self,
        question: Question<'a>,
    ) -> Result<Vec<&'a str>, Box<Problem>> {
        let (subject, resource) = (question.subject()?, question.resource()?);
        self.find_subject(subject).await?;
        if self.subject().is_some() && self.settings.rows.contains_key(resource.kind) {
            self.find_row(resource).await?;
        }
        let mut actions = self.actions_of(resource);
        actions.retain(|action| !action.has_row || self.row().is_some());
        let answers = self.decide(&actions, None, Facts::default()).await?;
        let granted = actions.into_iter().zip(answers).filter(|(_, answer)| answer.decision);
        Ok(granted.map(|(action, _)| action.name.as_str()).collect())
    }

    fn actions_of(&self, resource: Named<'_>) -> Vec<&'a Action<V>> {
        self.settings.actions.iter().filter(|action| action.resource == resource.kind).collect()
    }

    /// One answer for each action, or an empty list if the subject is unknown.
    async fn decide(
        &self,
        actions: &[&Action<V>],
        input: Option<&Erased>,
        mut facts: Facts,
    ) -> Result<Vec<AccessDecision>, Box<Problem>> {
        let Some(subject) = self.subject() else {
            return Ok(Vec::new());
        };
        let (shared, data) = (&self.permdock.shared, Data { row: self.row(), input });
        let now = shared.ledger.now().as_second();
        let wanted = |facts: &Facts| {
            let scene = Scene { subject, facts: Some(facts), now };
            actions.iter().map(|action| (action.wanted)(&scene, data)).collect()
        };
        shared.load(subject, &mut facts, wanted).await.map_err(unavailable)?;
        let scene = Scene { subject, facts: Some(&facts), now };
        Ok(actions.iter().map(|action| (action.decide)(&scene, data)).collect())
    }

    fn subject(&self) -> Option<&Subject<V>> {
        self.subject.as_ref()?.1.as_ref()
    }

    fn row(&self) -> Option<&Erased> {
        self.row.as_ref()?.1.as_ref()
    }

    async fn find_subject(&mut self, named: Named<'a>) -> Result<(), Box<Problem>> {
        if self.subject.as_ref().is_some_and(|(known, _)| *known == named) {
            return Ok(());
        }
        let mut found = None;
        if let Some(find) = self.settings.subjects.get(named.kind) {
            let (deadline, finding) = (self.permdock.shared.ledger.deadline, find(named)?);
            found = within(deadline, "the subject lookup", finding).await.map_err(unavailable)?;
        }
        self.subject = Some((named, found.filter(|subject| self.may_ask_about(subject))));
        Ok(())
    }

    /// Whether the caller may learn about this subject. A tenant can give its own members the
    /// permission to ask, so that must not reveal another tenant's people.
    fn may_ask_about(&self, subject: &Subject<V>) -> bool {
        !V::MULTI_TENANT
            || self.settings.across_tenants
            || subject
                .identity()
                .is_none_or(|who| who.tenant.is_some() && who.tenant == self.tenant)
    }

    async fn find_row(&mut self, named: Named<'a>) -> Result<(), Box<Problem>> {
        if self.row.as_ref().is_some_and(|(known, _)| *known == named) {
            return Ok(());
        }
        let kind = named.kind;
        let find = self.settings.rows.get(kind).ok_or_else(|| {
            misconfigured(ConfigError::Wiring(format!(
                "the AuthZEN decision point cannot find a row of `{kind}`; add `.load(…)` or `.resource(…)` for it"
            )))
        })?;
        let (deadline, finding) = (self.permdock.shared.ledger.deadline, find(named)?);
        let found = within(deadline, "the row loader", finding).await.map_err(unavailable)?;
        self.row = Some((named, found));
        Ok(())
    }
}

/// Without properties there is no input, and the rules that read one fail closed.
fn read_input<V: Policy>(
    action: &Action<V>,
    properties: Option<&Value>,
) -> Result<Option<Erased>, Box<Problem>> {
    match (properties.filter(|_| action.has_input), action.read_input) {
        (Some(properties), Some(read)) => read(properties).map(Some),
        // Ignoring the properties could grant an input that names another tenant or a forbidden
        // field.
        (Some(properties), None) if *properties != json!({}) => {
            Err(misconfigured(ConfigError::Wiring(format!(
                "the AuthZEN decision point cannot read the input of `{}`; add `.input(…)` for it",
                action.key
            ))))
        }
        _ => Ok(None),
    }
}
