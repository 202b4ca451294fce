//! What a subject can do with a page of rows, for showing and hiding buttons.

use std::any::Any;
use std::collections::BTreeMap;

use serde::Serialize;

use super::check::Scene;
use super::diagnose::awaits_data;
use crate::eval::evaluation::Evaluation;
use crate::eval::matcher::Finding;
use crate::eval::missing_facts::MissingFacts;
use crate::eval::walk::Outcome;
use crate::table::rule::{Effect, Rule};
use crate::table::shape::{has_input, has_row};
use crate::table::vocabulary::{
    Permission, PermissionVisitor, Policy, Resource, ResourceVisitor, Wildcard,
};

/// What would come of an action if it were tried now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Availability {
    /// It would run.
    Allowed,
    /// It would wait for approval.
    NeedsApproval,
    /// A rule reads the input, so only a call can tell.
    DependsOnInput,
    /// It would be refused, whatever its input.
    Denied,
}

/// The availability of some permissions. It serialises as an object with their keys.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Availabilities(BTreeMap<&'static str, Availability>);

impl Availabilities {
    /// That of this permission. One that was not asked about is denied.
    pub fn get<P: Permission>(&self, _permission: P) -> Availability {
        self.0.get(P::KEY).copied().unwrap_or(Availability::Denied)
    }

    /// Each key with its availability, sorted by key.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Availability)> {
        self.0.iter().map(|(&key, &availability)| (key, availability))
    }
}

/// What a subject can do with one row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RowActions {
    /// The row's id.
    pub id: String,
    /// Each action of its resource that takes a row.
    pub actions: Availabilities,
}

/// What a subject can do with some rows, and without one. It enforces nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Actions {
    /// One for each row, in their order.
    pub rows: Vec<RowActions>,
    /// Each collection action.
    pub without_row: Availabilities,
}

impl Actions {
    /// The actions that `W` covers, and the facts whose loading could change them.
    #[doc(hidden)]
    pub fn survey<W: Wildcard>(
        scene: &Scene<'_, W::Policy>,
        rows: &[W::Row],
    ) -> (Self, Vec<MissingFacts>) {
        let actions = Self { rows: vec![RowActions::default(); rows.len()], ..Self::default() };
        let rows = rows.iter().map(|row| row as &dyn Any).collect();
        let Scene { subject, facts, now } = *scene;
        let mut survey =
            Survey { scene: Scene { subject, facts, now }, rows, actions, missing: Vec::new() };
        W::each_covered(&mut survey);
        (survey.actions, survey.missing)
    }
}

struct Survey<'a, V: Policy> {
    scene: Scene<'a, V>,
    rows: Vec<&'a dyn Any>,
    actions: Actions,
    missing: Vec<MissingFacts>,
}

impl<V: Policy> ResourceVisitor<V> for Survey<'_, V> {
    fn visit<R: Resource<Policy = V>>(&mut self) {
        for (row, actions) in self.rows.iter().zip(&mut self.actions.rows) {
            if let Some(id) = row.downcast_ref().and_then(|row| R::names(row).id) {
                actions.id = id.to_string();
            }
        }
        R::each_permission(self);
    }
}

impl<R: Resource> PermissionVisitor<R> for Survey<'_, R::Policy> {
    fn visit<P: Permission<Resource = R, Policy = R::Policy, Row = R::Row>>(&mut self) {
        let Self { scene, rows, actions, missing } = self;
        let mut decide = |row, into: &mut Availabilities| {
            let evaluation = Evaluation::of(scene.without_input::<P>(row));
            missing.push(evaluation.missing_facts());
            into.0.insert(P::KEY, availability(&evaluation));
        };
        if !has_row::<P>() {
            return decide(None, &mut actions.without_row);
        }
        for (row, own) in rows.iter().zip(&mut actions.rows) {
            if let Some(row) = row.downcast_ref() {
                decide(Some(row), &mut own.actions);
            }
        }
    }
}

fn availability<P: Permission>(evaluation: &Evaluation<'_, P>) -> Availability {
    let certain = match evaluation.outcome {
        Outcome::Granted => Availability::Allowed,
        Outcome::ApprovalRequired => Availability::NeedsApproval,
        Outcome::Denied => Availability::Denied,
    };
    if !has_input::<P>() {
        return certain;
    }
    let any = |test: fn(&Rule, Finding) -> bool| {
        evaluation.findings.iter().any(|&(rule, finding)| test(rule, finding))
    };
    let is_barred = any(|rule, finding| {
        rule.effect == Effect::Deny && finding.applies(Effect::Deny) && !awaits_data(finding)
    });
    let may_be_lifted = any(|rule, finding| rule.glass.is_some() && awaits_data(finding));
    let another_may_allow =
        any(|rule, finding| rule.effect == Effect::Allow && awaits_data(finding));
    let depends = match evaluation.outcome {
        Outcome::Denied if !evaluation.could_allow() || is_barred && !may_be_lifted => false,
        // The objection is to something else than the input, such as a quota that is used up.
        Outcome::Denied => evaluation.objection.is_none() || another_may_allow,
        _ if !evaluation.grant.fields.is_all() => true,
        Outcome::Granted => any(|rule, finding| rule.approval.is_some() && awaits_data(finding)),
        Outcome::ApprovalRequired => {
            !any(|rule, finding| rule.approval.is_some() && finding == Finding::Matched)
                || any(|rule, finding| !rule.waives.is_empty() && awaits_data(finding))
        }
    };
    if depends { Availability::DependsOnInput } else { certain }
}
