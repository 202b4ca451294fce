//! Counts signatures toward stages.
//!
//! A signer may fit several stages and counts toward one. Seats are found by maximum matching, so
//! an early signature moves aside when a later signer fits only the stage that it holds.

use permdock_core::Stage;

pub(super) struct Seating {
    /// For each signature, the stage that it counts toward.
    pub(super) seats: Vec<Option<usize>>,
    pub(super) complete: bool,
}

/// `eligible` lists, for each signature, the stages that it could count toward.
pub(super) fn seat(stages: &[Stage], eligible: &[Vec<usize>]) -> Seating {
    let mut seats = vec![None; eligible.len()];
    for signer in 0..eligible.len() {
        place(signer, stages, eligible, &mut seats, &mut vec![false; stages.len()]);
    }
    let needed: usize = stages.iter().map(|stage| usize::from(stage.quorum)).sum();
    Seating { complete: seats.iter().flatten().count() == needed, seats }
}

/// Each stage is tried once, so the recursion is no deeper than the number of stages.
fn place(
    signer: usize,
    stages: &[Stage],
    eligible: &[Vec<usize>],
    seats: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    for &stage in &eligible[signer] {
        if std::mem::replace(&mut tried[stage], true) {
            continue;
        }
        let seated: Vec<usize> =
            (0..seats.len()).filter(|&other| seats[other] == Some(stage)).collect();
        if seated.len() < usize::from(stages[stage].quorum)
            || seated.into_iter().any(|other| place(other, stages, eligible, seats, tried))
        {
            seats[signer] = Some(stage);
            return true;
        }
    }
    false
}
