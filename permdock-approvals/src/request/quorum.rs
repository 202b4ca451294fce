//! Counts signatures toward stages.
//!
//! A signer may fit several open stages and counts toward one. Seats are found by maximum matching,
//! so an early signature moves aside when a later signer fits only the stage that it holds.
//!
//! A request for several rows is seated once for each row that has stages of its own, together with
//! the stages that all rows share. So one signature counts for every row that its signer manages.

use std::collections::HashMap;

use permdock_core::Stage;

pub(crate) struct Seating {
    /// One for each row that has stages of its own, and otherwise just one.
    tables: Vec<Table>,
    /// For each stage, whether all the stages that it waits for are complete.
    pub(crate) open: Vec<bool>,
    /// For each stage, whether it has its quorum.
    pub(crate) full: Vec<bool>,
}

/// For each signature, the stage that it counts toward.
#[derive(Clone)]
struct Table(Vec<Option<usize>>);

impl Seating {
    /// `eligible` lists, for each signature, the stages that it could count toward.
    ///
    /// Stages are filled in order, and filling a later one never empties an earlier one.
    pub(super) fn of(stages: &[Stage], eligible: &[Vec<usize>]) -> Self {
        let mut rows = HashMap::new();
        for row in stages.iter().filter_map(|stage| stage.row.as_ref()) {
            let next = rows.len();
            rows.entry(row).or_insert(next);
        }
        let mut tables = vec![Table(vec![None; eligible.len()]); rows.len().max(1)];
        let (mut open, mut full) = (Vec::new(), Vec::new());
        for (position, stage) in stages.iter().enumerate() {
            let is_open = stage.after.iter().all(|&earlier| full.get(earlier) == Some(&true));
            let own = match &stage.row {
                Some(row) => rows[row]..=rows[row],
                None => 0..=tables.len() - 1,
            };
            let fill = |table: &mut Table| {
                (0..stage.quorum).all(|_| table.recruit(position, eligible, &mut Vec::new()))
            };
            full.push(
                is_open && tables[own].iter_mut().map(fill).filter(|is_full| !is_full).count() == 0,
            );
            open.push(is_open);
        }
        Self { tables, open, full }
    }

    pub(super) fn is_complete(&self) -> bool {
        !self.full.contains(&false)
    }

    /// The first stage that the signature at this position counts toward.
    pub(crate) fn seat(&self, signature: usize) -> Option<usize> {
        self.tables.iter().filter_map(|table| *table.0.get(signature)?).min()
    }

    /// The positions of the signatures that count toward `stage`, for the row that has the fewest.
    pub(crate) fn seated(&self, stage: usize, is_shared: bool) -> Vec<usize> {
        let each = self.tables.iter().map(|Table(seats)| {
            Vec::from_iter((0..seats.len()).filter(|&at| seats[at] == Some(stage)))
        });
        if is_shared { each.min_by_key(Vec::len) } else { each.max_by_key(Vec::len) }
            .unwrap_or_default()
    }

    /// How many seats the signatures will fill once every stage is open.
    pub(super) fn usable(stages: &[Stage], eligible: &[Vec<usize>]) -> usize {
        let mut stages = stages.to_vec();
        stages.iter_mut().for_each(|stage| stage.after.clear());
        Self::of(&stages, eligible).tables.iter().flat_map(|table| &table.0).flatten().count()
    }
}

impl Table {
    /// Finds one more signer for `stage`: a free one, or one whose own stage can replace them.
    /// Each stage is tried once, so the recursion is no deeper than the number of stages.
    fn recruit(&mut self, stage: usize, eligible: &[Vec<usize>], tried: &mut Vec<usize>) -> bool {
        tried.push(stage);
        let mut fitting = (0..eligible.len()).filter(|&signer| eligible[signer].contains(&stage));
        let free = fitting.clone().find(|&signer| self.0[signer].is_none());
        let found = free.or_else(|| {
            fitting.find(|&signer| {
                self.0[signer]
                    .is_some_and(|own| !tried.contains(&own) && self.recruit(own, eligible, tried))
            })
        });
        found.inspect(|&signer| self.0[signer] = Some(stage)).is_some()
    }
}
