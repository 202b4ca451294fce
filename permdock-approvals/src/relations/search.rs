//! Walks the relation graph breadth first, with one batch of lookups for each level.

use std::collections::{BTreeSet, HashMap, HashSet};

use permdock_core::engine::{Graph, Held, LinkInfo, Links, Node};
use permdock_core::{Identity, Policy};

use super::gaps::{Gap, Named, restricting};
use super::source::{Holder, Lookup, RelationSource, Vocabulary};
use super::verdicts::{Vertex, verdicts};
use crate::error::BoxError;

pub(super) const MAX_BATCH: usize = 500;
/// How many relations a search visits beyond the rows that were asked about. Any more count as
/// unresolved.
const MAX_VERTICES: usize = 10_000;
const MAX_VERTICES_PER_ROOT: usize = 100;

/// A relation to look for, with its row's links if that row is at hand.
type Start = (Node, Option<Links>);

pub(crate) struct Relations {
    pub(crate) source: Option<Box<dyn RelationSource>>,
    pub(crate) max_depth: u32,
    pub(super) graphs: HashMap<&'static str, Graph>,
    pub(super) vocabulary: Vocabulary,
    /// The relations that a `deny` or an `ask` is for.
    pub(super) restricting: HashSet<Named>,
}

impl Relations {
    pub(crate) fn of<V: Policy>() -> Self {
        let graphs = V::COVERS.iter().filter(|resource| {
            !resource.graph.relations.is_empty() || !resource.graph.links.is_empty()
        });
        Self {
            source: None,
            max_depth: 32,
            graphs: graphs.map(|resource| (resource.name, resource.graph)).collect(),
            vocabulary: Vocabulary(V::COVERS),
            restricting: restricting::<V>(),
        }
    }

    /// Whether `principal` has each of `roots`.
    pub(crate) async fn search(
        &self,
        principal: &Identity,
        mut roots: Vec<Start>,
    ) -> Result<Vec<(Start, Held)>, BoxError> {
        let source = self.source.as_deref().ok_or("the handle was built without one")?;
        roots.sort_unstable();
        roots.dedup();
        let mut search = Search {
            relations: self,
            principal,
            vertices: roots.iter().map(|_| Vertex::default()).collect(),
            nodes: roots,
            positions: HashMap::new(),
            answers: HashMap::new(),
        };
        let roots = search.nodes.len();
        let mut level = 0..roots;
        for _ in 0..=self.max_depth {
            let steps: Vec<(usize, Step)> = level
                .clone()
                .flat_map(|at| search.steps(at).into_iter().map(move |step| (at, step)))
                .collect();
            search.look_up(source, &steps).await?;
            let mut edges = Vec::new();
            for (at, step) in steps {
                edges.extend(search.take(at, step)?.into_iter().map(|node| (at, node)));
            }
            for (at, node) in edges {
                search.connect(at, node);
            }
            let explored = &mut search.vertices[level.clone()];
            explored.iter_mut().for_each(|vertex| vertex.explored = true);
            let found = explored.iter().any(|vertex| vertex.held);
            level = level.end..search.nodes.len().min(MAX_VERTICES + MAX_VERTICES_PER_ROOT * roots);
            if level.is_empty()
                || found
                    && verdicts(&search.vertices, self.max_depth)
                        .take(roots)
                        .all(|held| held == Held::Yes)
            {
                break;
            }
        }
        let held: Vec<Held> = verdicts(&search.vertices, self.max_depth).take(roots).collect();
        if let Some(gap) = search.gap(source, &held) {
            return Err(gap.into());
        }
        Ok(search.nodes.into_iter().zip(held).collect())
    }

    pub(super) fn node(
        &self,
        resource: &str,
        id: String,
        relation: &str,
    ) -> Result<Node, BoxError> {
        let known = self.graphs.get_key_value(resource).and_then(|(&resource, graph)| {
            Some(Node {
                resource,
                id,
                relation: graph.relations.iter().find(|known| known.name == relation)?.name,
            })
        });
        Ok(known.ok_or_else(|| {
            format!("it named the relation {relation:?} of {resource:?}, which is not declared")
        })?)
    }
}

/// One way in which a relation may be held.
enum Step {
    Holders(Lookup),
    /// Along a link, to a relation on the far row.
    Along(Lookup, &'static LinkInfo, &'static str),
    Known(String, &'static LinkInfo, &'static str),
}

struct Search<'a> {
    relations: &'a Relations,
    principal: &'a Identity,
    /// In the order of discovery, so each level is a range. Only the roots have their row's links.
    nodes: Vec<Start>,
    vertices: Vec<Vertex>,
    /// Leaves out the roots: a row at hand may be an edited copy, so it speaks for itself alone.
    positions: HashMap<Node, usize>,
    answers: HashMap<Lookup, Vec<Holder>>,
}

impl Search<'_> {
    /// Notes that `node` confers the vertex `at`, unless that is held already.
    fn connect(&mut self, at: usize, node: Node) {
        if self.vertices[at].held {
            return;
        }
        let other = *self.positions.entry(node).or_insert_with_key(|node| {
            self.nodes.push((node.clone(), None));
            self.vertices.push(Vertex::default());
            self.nodes.len() - 1
        });
        self.vertices[at].conferred_by.push(other);
        self.vertices[other].confers.push(at);
    }

    /// A gap behind a restricting relation that was not found to be held. Groups are data, so
    /// where they lead is not known at start-up.
    fn gap(&self, source: &dyn RelationSource, held: &[Held]) -> Option<Gap> {
        let named = |at: usize| (self.nodes[at].0.resource, self.nodes[at].0.relation);
        let mut next: Vec<usize> = (0..held.len())
            .filter(|&at| held[at] == Held::No && self.relations.restricting.contains(&named(at)))
            .collect();
        let (mut seen, mut kinds) = (HashSet::new(), BTreeSet::new());
        while let Some(at) = next.pop() {
            for &other in self.vertices[at].conferred_by.iter().filter(|&&other| seen.insert(other))
            {
                kinds.insert(named(other));
                next.push(other);
            }
        }
        kinds.into_iter().find_map(|named| {
            Gap::on_far_row(source, *self.relations.graphs.get(named.0)?, named).next()
        })
    }

    fn steps(&self, at: usize) -> Vec<Step> {
        let (node, row) = &self.nodes[at];
        let lookup = |name, is_link| Lookup {
            resource: node.resource,
            id: node.id.clone(),
            name,
            is_link,
            vocabulary: self.relations.vocabulary,
        };
        let Some(graph) = self.relations.graphs.get(node.resource) else {
            return Vec::new();
        };
        let mut steps = Vec::new();
        for relation in graph.included(node.relation) {
            if relation.stored || relation.field && row.is_none() {
                steps.push(Step::Holders(lookup(relation.name, false)));
            }
            for &(position, far) in relation.through {
                let link = &graph.links[usize::from(position)];
                match row
                    .as_ref()
                    .filter(|_| link.field)
                    .and_then(|ids| ids.get(usize::from(position)))
                {
                    Some(id) => steps.extend(id.clone().map(|id| Step::Known(id, link, far))),
                    None => steps.push(Step::Along(lookup(link.name, true), link, far)),
                }
            }
        }
        steps
    }

    /// Asks each question once in a search, however many paths lead to it.
    async fn look_up(
        &mut self,
        source: &dyn RelationSource,
        steps: &[(usize, Step)],
    ) -> Result<(), BoxError> {
        let mut asked = HashSet::new();
        let lookups = steps.iter().filter_map(|(_, step)| match step {
            Step::Holders(lookup) | Step::Along(lookup, ..) => Some(lookup),
            Step::Known(..) => None,
        });
        let new: Vec<Lookup> = lookups
            .filter(|lookup| !self.answers.contains_key(lookup) && asked.insert(*lookup))
            .cloned()
            .collect();
        for batch in new.chunks(MAX_BATCH) {
            let answers = source.holders(self.principal, batch).await?;
            if answers.len() != batch.len() {
                return Err(format!(
                    "it gave {} answers to {} lookups",
                    answers.len(),
                    batch.len()
                )
                .into());
            }
            self.answers.extend(batch.iter().cloned().zip(answers));
        }
        Ok(())
    }

    /// Marks the vertex if the step names the principal, and returns where else it leads.
    fn take(&mut self, at: usize, step: Step) -> Result<Vec<Node>, BoxError> {
        let answer = |lookup| self.answers.get(lookup).into_iter().flatten();
        let mut next = Vec::new();
        match &step {
            Step::Known(id, link, far) => {
                next.push(self.relations.node(link.target, id.clone(), far)?)
            }
            Step::Along(lookup, link, far) => {
                for holder in answer(lookup) {
                    let Holder::Id(id) = holder else {
                        return Err(format!(
                            "it answered the link {:?} with something other than ids",
                            link.name
                        )
                        .into());
                    };
                    next.push(self.relations.node(link.target, id.clone(), far)?);
                }
            }
            Step::Holders(lookup) => {
                for holder in answer(lookup) {
                    match holder {
                        Holder::Id(id) => self.vertices[at].held |= *id == self.principal.id,
                        Holder::Everyone => self.vertices[at].held = true,
                        Holder::Group { resource, id, relation } => {
                            next.push(self.relations.node(resource, id.clone(), relation)?)
                        }
                    }
                }
            }
        }
        Ok(next)
    }
}
