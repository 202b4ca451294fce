//! Loads the facts that decisions need: relations, then quota counts and tenants' rules.

use std::collections::HashSet;
use std::time::SystemTime;

use permdock_core::engine::{Answers, Facts, MissingFacts, RulesKey, Scene, unix_seconds};
use permdock_core::{Actions, ApprovalRule, Check, Informed, Policy, Report, Subject, Wildcard};

use super::permdock::{PermDock, Shared};
use crate::deadline::within;
use crate::error::{BoxError, Outage};

impl<V: Policy> PermDock<V> {
    /// Loads what these checks need, in batches, for checking them without enforcing anything.
    ///
    /// ```
    /// # use permdock_approvals::{Outage, PermDock};
    /// # use permdock_core::prelude::*;
    /// # struct User { id: u64 }
    /// # struct Doc { id: u64 }
    /// # define_permissions! { principal: User { id: id }, doc: Doc { id: id, actions: [Read], relations: [Viewer] } }
    /// # #[policy] fn docs() { allow(doc::Read).to(relation(doc::Viewer)); }
    /// # async fn readable<'a>(permdock: &PermDock<All>, ann: &Subject, docs: &'a [Doc]) -> Result<Vec<&'a Doc>, Outage> {
    /// let checks: Vec<_> = docs.iter().map(|doc| Check::new(doc::Read, doc)).collect();
    /// let ann = permdock.inform(ann, &checks).await?;
    /// Ok(ann.filter(doc::Read, docs).collect())
    /// # }
    /// ```
    pub async fn inform<'s>(
        &self,
        subject: &'s Subject<V>,
        checks: &[Check<'_, V>],
    ) -> Result<Informed<'s, V>, Outage> {
        let now = self.shared.ledger.now().as_second();
        Ok(Informed::new(subject, self.facts(subject, checks, now).await?, now))
    }

    /// Decides each check as of `at`, with today's relations. It asks, spends and records nothing,
    /// so each check sees its quota as it stands, whatever the others would use.
    pub async fn simulate(
        &self,
        subject: &Subject<V>,
        checks: &[Check<'_, V>],
        at: impl TryInto<SystemTime>,
    ) -> Result<Vec<Report>, Outage> {
        let now = unix_seconds(at);
        let facts = self.facts(subject, checks, now).await?;
        Ok(checks
            .iter()
            .map(|check| check.report(&Scene { subject, facts: Some(&facts), now }))
            .collect())
    }

    /// What the subject can do with each of `rows`, and without a row: what a page needs for its
    /// buttons. It loads the facts of all in one batch, and asks, spends and records nothing.
    ///
    /// `of` is a resource's wildcard, or the policy's `All` with no rows.
    pub async fn actions<W: Wildcard<Policy = V>>(
        &self,
        subject: &Subject<V>,
        _of: W,
        rows: &[W::Row],
    ) -> Result<Actions, Outage> {
        let (now, mut facts) = (self.shared.ledger.now().as_second(), Facts::default());
        let survey =
            |facts: &Facts| Actions::survey::<W>(&Scene { subject, facts: Some(facts), now }, rows);
        self.shared.load(subject, &mut facts, |facts| survey(facts).1).await?;
        Ok(survey(&facts).0)
    }

    pub(super) async fn facts(
        &self,
        subject: &Subject<V>,
        checks: &[Check<'_, V>],
        now: i64,
    ) -> Result<Facts, Outage> {
        let mut facts = Facts::default();
        let wanted = |facts: &Facts| {
            let scene = Scene { subject, facts: Some(facts), now };
            let evaluations =
                checks.iter().filter_map(|check| check.evaluate(&scene, &mut Answers::default()));
            evaluations.map(|evaluation| evaluation.missing_facts()).collect()
        };
        self.shared.load(subject, &mut facts, wanted).await?;
        Ok(facts)
    }
}

impl Shared {
    /// Adds to `facts` what is `wanted`. The second round is for the quotas of the allows that the
    /// first round's relations made match.
    pub(crate) async fn load<V: Policy>(
        &self,
        subject: &Subject<V>,
        facts: &mut Facts,
        mut wanted: impl FnMut(&Facts) -> Vec<MissingFacts>,
    ) -> Result<(), Outage> {
        for _ in 0..2 {
            let (mut roots, mut counters, mut rule_sets) =
                (Vec::new(), HashSet::new(), HashSet::new());
            for MissingFacts { relations, counter, approval_rules } in wanted(facts) {
                rule_sets.extend(approval_rules);
                roots.extend(relations.into_iter().map(|(node, links)| (node, Some(links))));
                counters.extend(counter);
            }
            for key in rule_sets {
                let rules = within(
                    self.ledger.deadline,
                    "the source of approval rules",
                    self.approval_rules::<V>(&key),
                )
                .await?;
                facts.approval_rules.insert(key, rules);
            }
            for counter in counters {
                let used = self.ledger.usage(&counter).await?;
                facts.usage.insert(counter, used);
            }
            let Some(principal) = (!roots.is_empty()).then(|| subject.identity()).flatten() else {
                break;
            };
            let search = self.relations.search(&principal, roots);
            let found =
                within(self.ledger.deadline, "the relation source", search).await?.into_iter();
            facts.relations.extend(
                found.map(|((node, links), held)| ((node, links.unwrap_or_default()), held)),
            );
        }
        Ok(())
    }

    async fn approval_rules<V: Policy>(
        &self,
        (tenant, permission): &RulesKey,
    ) -> Result<Vec<ApprovalRule>, BoxError> {
        let source = self.approval_rules.as_deref().ok_or("the handle was built without one")?;
        let mut rules = source.rules(tenant.as_deref(), permission).await?;
        rules.retain(|rule| rule.permission == *permission);
        rules.iter().try_for_each(ApprovalRule::validate::<V>)?;
        Ok(rules)
    }
}
