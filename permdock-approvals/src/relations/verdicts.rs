//! What an explored graph of relations says about each of its nodes.

use std::collections::VecDeque;

use permdock_core::engine::Held;

/// One relation on one row, and the others that confer it.
#[derive(Default)]
pub(super) struct Vertex {
    /// Whether its lookups were answered.
    pub(super) explored: bool,
    /// Whether they named the principal.
    pub(super) held: bool,
    pub(super) conferred_by: Vec<usize>,
    pub(super) confers: Vec<usize>,
}

/// Whether each relation is held. An answer depends only on what its own vertex reaches, so a batch
/// agrees with single checks.
pub(super) fn verdicts(vertices: &[Vertex], max_depth: u32) -> impl Iterator<Item = Held> {
    let within = move |steps: Option<u32>| steps.is_some_and(|steps| steps <= max_depth);
    steps_to_holder(vertices).into_iter().zip(heights(vertices)).map(move |(steps, height)| match (
        within(steps),
        within(height),
    ) {
        (true, _) => Held::Yes,
        (false, true) => Held::No,
        (false, false) => Held::Unresolved,
    })
}

fn steps_to_holder(vertices: &[Vertex]) -> Vec<Option<u32>> {
    let mut steps: Vec<_> = vertices.iter().map(|vertex| vertex.held.then_some(0)).collect();
    let mut queue: VecDeque<usize> =
        (0..vertices.len()).filter(|&vertex| vertices[vertex].held).collect();
    while let Some(vertex) = queue.pop_front() {
        for &next in &vertices[vertex].confers {
            if steps[next].is_none() {
                steps[next] = steps[vertex].map(|steps| steps + 1);
                queue.push_back(next);
            }
        }
    }
    steps
}

/// The longest path from each vertex. It has none if a path meets a cycle or the unexplored.
fn heights(vertices: &[Vertex]) -> Vec<Option<u32>> {
    let mut heights = vec![None; vertices.len()];
    let mut waiting: Vec<usize> = vertices.iter().map(|vertex| vertex.conferred_by.len()).collect();
    let mut ready: Vec<usize> = (0..vertices.len())
        .filter(|&vertex| waiting[vertex] == 0 && vertices[vertex].explored)
        .collect();
    while let Some(vertex) = ready.pop() {
        let below = vertices[vertex].conferred_by.iter().filter_map(|&other| heights[other]).max();
        heights[vertex] = Some(below.map_or(0, |height: u32| height + 1));
        for &next in &vertices[vertex].confers {
            waiting[next] -= 1;
            if waiting[next] == 0 {
                ready.push(next);
            }
        }
    }
    heights
}
