//! Finds the fields that a search would ask the source for, and that it does not say it answers.
//!
//! No holders and no answer look alike. Under a `deny` or an `ask`, the second would let a call
//! through, so there a gap is an error. Elsewhere it can only withhold access, and is a warning.

use std::collections::{BTreeSet, HashSet};

use permdock_core::Policy;
use permdock_core::engine::{Clause, Demand, Effect, Graph, RelationRef, Rule, permissions};

use super::search::Relations;
use super::source::RelationSource;
use crate::error::ConfigError;

/// A relation or link that is a field of a row which is not at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error(
    "the {kind} `{name}` of `{resource}` is a field of rows that are not at hand, so the relation \
     source must answer it, and does not say that it does: answer it in `holders` and return true \
     for it from `answers_field`, or with `MemoryRelations`, write \
     `.with_field({resource:?}, {name:?})` and insert its values"
)]
pub(super) struct Gap {
    kind: &'static str,
    resource: &'static str,
    name: &'static str,
}

/// A resource, and one of its relations.
pub(super) type Named = (&'static str, &'static str);

impl Gap {
    /// The fields that one relation reads, with those of the relations that it includes, on a row
    /// that is not at hand.
    pub(super) fn on_far_row(
        source: &dyn RelationSource,
        graph: Graph,
        (resource, relation): Named,
    ) -> impl Iterator<Item = Self> {
        let fields = graph.included(relation).flat_map(move |relation| {
            let links = relation.through.iter().map(move |&(at, _)| &graph.links[usize::from(at)]);
            let links = links.filter(|link| link.field).map(|link| ("link", link.name));
            links.chain(relation.field.then_some(("relation", relation.name)))
        });
        fields
            .filter(move |(_, name)| !source.answers_field(resource, name))
            .map(move |(kind, name)| Self { kind, resource, name })
    }
}

/// The relations that a `deny` or an `ask` is for.
pub(super) fn restricting<V: Policy>() -> HashSet<Named> {
    let rules = rules::<V>().filter(|rule| rule.effect != Effect::Allow);
    rules.flat_map(|rule| relations(rule.to)).map(|one| (one.resource, one.name)).collect()
}

fn rules<V: Policy>() -> impl Iterator<Item = &'static Rule> {
    permissions::<V>().flat_map(|(_, tables)| tables).flatten()
}

fn relations(clauses: &'static [Clause]) -> impl Iterator<Item = &'static RelationRef> {
    clauses.iter().flat_map(|clause| clause.demands).filter_map(|demand| match demand {
        Demand::Relation(relation) => Some(relation),
        _ => None,
    })
}

impl Relations {
    /// Checks the source, if there is one, against the policy.
    pub(crate) fn check_source<V: Policy>(&self) -> Result<(), ConfigError> {
        let Some(source) = self.source.as_deref() else {
            return Ok(());
        };
        source.check(self.vocabulary).map_err(|error| ConfigError::Wiring(error.to_string()))?;
        let beyond_restrictions = self.restricting.iter().flat_map(|&named| self.beyond(named));
        if let Some(gap) = self.gaps(source, beyond_restrictions.collect()).first() {
            return Err(ConfigError::Wiring(gap.to_string()));
        }

        let grantees = rules::<V>().flat_map(|rule| relations(rule.to));
        let beyond_grantees = grantees.flat_map(|one| self.beyond((one.resource, one.name)));
        // When an approver answers, not even the request's own row is loaded.
        let stages = rules::<V>().filter_map(|rule| rule.approval).flat_map(|terms| terms.stages);
        let approvers = stages
            .flat_map(|stage| stage.escalations.iter().map(|&(_, to)| to).chain([stage.by]))
            .flat_map(relations)
            .map(|one| (one.resource, one.name));
        for gap in self.gaps(source, beyond_grantees.chain(approvers).collect()) {
            tracing::warn!("some people may lack access that the policy gives them: {gap}");
        }
        Ok(())
    }

    /// The relations that confer this one from the far end of a link.
    fn beyond(&self, (resource, relation): Named) -> impl Iterator<Item = Named> {
        self.graphs.get(resource).into_iter().flat_map(move |graph| {
            let hops = graph.included(relation).flat_map(|relation| relation.through);
            hops.map(|&(link, far)| (graph.links[usize::from(link)].target, far))
        })
    }

    /// The fields that `source` does not answer, among those that these relations and the ones
    /// beyond them read.
    fn gaps(&self, source: &dyn RelationSource, mut next: Vec<Named>) -> BTreeSet<Gap> {
        let (mut seen, mut gaps) = (HashSet::new(), BTreeSet::new());
        while let Some(named) = next.pop() {
            if let Some(&graph) = self.graphs.get(named.0).filter(|_| seen.insert(named)) {
                gaps.extend(Gap::on_far_row(source, graph, named));
                next.extend(self.beyond(named));
            }
        }
        gaps
    }
}
