//! Relation approvers, which are read when the verdict is given, by the request's row id.

use std::collections::{HashMap, HashSet};

use permdock_core::engine::Held;
use permdock_core::{Identity, NamedRelation};

use super::search::{MAX_BATCH, Relations};
use super::source::{Holder, Lookup};
use crate::error::BoxError;

/// A relation to the row of this resource and id, or to one that it links to.
pub(crate) type Approver<'a> = (&'a str, &'a str, &'a NamedRelation);

impl Relations {
    /// Whether `principal` is each of `approvers`. Without a source, or if a name is no longer
    /// declared, they are not.
    pub(crate) async fn is_among(
        &self,
        principal: &Identity,
        approvers: &[Approver<'_>],
    ) -> Result<Vec<bool>, BoxError> {
        let Some(source) = self.source.as_deref() else {
            return Ok(vec![false; approvers.len()]);
        };
        // Each approver's position, with a row that its links have led to so far.
        let mut rows: HashSet<(usize, &str, String)> = approvers
            .iter()
            .enumerate()
            .map(|(at, &(resource, id, _))| (at, resource, id.to_owned()))
            .collect();
        let mut roots = Vec::new();
        for step in 0.. {
            let mut hops = Vec::new();
            for (at, resource, id) in rows.drain() {
                let relation = approvers[at].2;
                let Some(link) = relation.through.get(step) else {
                    roots.extend(
                        self.node(resource, id, &relation.name).ok().map(|node| (at, node)),
                    );
                    continue;
                };
                hops.extend(self.graphs.get_key_value(resource).and_then(|(&resource, graph)| {
                    let link = graph.links.iter().find(|known| known.name == link)?;
                    Some((
                        (at, link.target),
                        Lookup {
                            resource,
                            id,
                            name: link.name,
                            is_link: true,
                            vocabulary: self.vocabulary,
                        },
                    ))
                }));
            }
            if hops.is_empty() {
                break;
            }
            let (ends, lookups): (Vec<_>, Vec<_>) = hops.into_iter().unzip();
            for (ends, lookups) in ends.chunks(MAX_BATCH).zip(lookups.chunks(MAX_BATCH)) {
                let answers = source.holders(principal, lookups).await?;
                if answers.len() != lookups.len() {
                    return Err(format!(
                        "it gave {} answers to {} lookups",
                        answers.len(),
                        lookups.len()
                    )
                    .into());
                }
                for (&(at, target), holders) in ends.iter().zip(answers) {
                    rows.extend(holders.into_iter().filter_map(|holder| match holder {
                        Holder::Id(id) => Some((at, target, id)),
                        _ => None,
                    }));
                }
            }
        }
        let searched = roots.iter().map(|(_, node)| (node.clone(), None)).collect();
        let held: HashMap<_, _> = self
            .search(principal, searched)
            .await?
            .into_iter()
            .map(|((node, _), held)| (node, held))
            .collect();
        let mut is_among = vec![false; approvers.len()];
        roots.iter().for_each(|(at, node)| is_among[*at] |= held.get(node) == Some(&Held::Yes));
        Ok(is_among)
    }
}
