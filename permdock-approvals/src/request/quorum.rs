//! Counts signatures toward stages.
//!
//! A signer may fit several open stages and counts toward one. Seats are found by maximum matching,
//! so an early signature moves aside when a later signer fits only the stage that it holds.

use permdock_core::Stage;

pub(crate) struct Seating {
    /// For each signature, the stage that it counts toward.
    pub(crate) seats: Vec<Option<usize>>,
    /// For each stage, whether all the stages that it waits for are complete.
    pub(crate) open: Vec<bool>,
    /// For each stage, whether it has its quorum.
    pub(crate) full: Vec<bool>,
}

impl Seating {
    /// `eligible` lists, for each signature, the stages that it could count toward.
    ///
    /// Stages are filled in order, and filling a later one never empties an earlier one.
    pub(super) fn of(stages: &[Stage], eligible: &[Vec<usize>]) -> Self {
        let mut seating =
            Self { seats: vec![None; eligible.len()], open: Vec::new(), full: Vec::new() };
        for (position, stage) in stages.iter().enumerate() {
            let open = stage.after.iter().all(|&earlier| seating.full.get(earlier) == Some(&true));
            let full = open
                && (0..stage.quorum)
                    .all(|_| seating.recruit(position, eligible, &mut vec![false; stages.len()]));
            seating.open.push(open);
            seating.full.push(full);
        }
        seating
    }

    pub(super) fn is_complete(&self) -> bool {
        !self.full.contains(&false)
    }

    /// How many of the signatures will have a seat once every stage is open.
    pub(super) fn usable(stages: &[Stage], eligible: &[Vec<usize>]) -> usize {
        let mut stages = stages.to_vec();
        stages.iter_mut().for_each(|stage| stage.after.clear());
        Self::of(&stages, eligible).seats.iter().flatten().count()
    }

    /// Finds one more signer for `stage`: a free one, or one whose own stage can replace them.
    /// Each stage is tried once, so the recursion is no deeper than the number of stages.
    fn recruit(&mut self, stage: usize, eligible: &[Vec<usize>], tried: &mut [bool]) -> bool {
        tried[stage] = true;
        let mut fitting = (0..eligible.len()).filter(|&signer| eligible[signer].contains(&stage));
        let free = fitting.clone().find(|&signer| self.seats[signer].is_none());
        let found = free.or_else(|| {
            fitting.find(|&signer| {
                self.seats[signer]
                    .is_some_and(|own| !tried[own] && self.recruit(own, eligible, tried))
            })
        });
        found.inspect(|&signer| self.seats[signer] = Some(stage)).is_some()
    }
}
