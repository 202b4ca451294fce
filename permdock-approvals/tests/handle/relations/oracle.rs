//! Batches and single checks against a naive recursion, on seeded random graphs.

use std::time::UNIX_EPOCH;

use fastrand::Rng;
use permdock_approvals::relations::Holder;
use permdock_core::prelude::*;

use crate::relations::world::*;

const FOLDERS: usize = 8;
const TEAMS: usize = 5;

type Answer = Result<(), Reason>;

/// A folder's viewers or a team's members. Folders come first.
struct Set {
    names_ann: bool,
    includes: Vec<usize>,
}

fn answer(sets: &[Set], at: usize, depth: u32) -> Answer {
    let further = |&next: &usize| match depth {
        0 => UNRESOLVED,
        _ => answer(sets, next, depth - 1),
    };
    let answers: Vec<Answer> = sets[at].includes.iter().map(further).collect();
    if sets[at].names_ann || answers.contains(&GRANTED) {
        GRANTED
    } else if answers.contains(&UNRESOLVED) {
        UNRESOLVED
    } else {
        UNRELATED
    }
}

fn draw(rng: &mut Rng, world: &World) -> (Vec<Set>, Vec<Folder>) {
    let (mut sets, mut folders) = (Vec::new(), Vec::new());
    for at in 0..FOLDERS + TEAMS {
        let (resource, relation) =
            if at < FOLDERS { ("folder", "viewer") } else { ("team", "member") };
        let holder = rng.choice(["ann", "bob", "bob", "eve", "eve", "max", "max"]).unwrap();
        world.tuples.insert(resource, at, relation, Holder::id(holder));

        let teams = rng.choice([0, 0, 0, 1, 1, 2]).unwrap();
        let mut includes: Vec<usize> = (0..teams).map(|_| FOLDERS + rng.usize(..TEAMS)).collect();
        for &team in &includes {
            world.tuples.insert(resource, at, relation, members(team as u32));
        }
        if at < FOLDERS {
            let (id, parent) = (at as u32, (rng.u8(..4) > 0).then(|| rng.u32(..FOLDERS as u32)));
            world.nest([id].into_iter().chain(parent));
            includes.extend(parent.map(|parent| parent as usize));
            folders.push(Folder { id, owner: None, parent });
        }
        sets.push(Set { names_ann: holder == "ann", includes });
    }
    (sets, folders)
}

#[tokio::test]
async fn batches_and_single_checks_agree_with_the_oracle() {
    let (ann, mut seen) = (user("ann"), Vec::new());
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let depth = rng.u32(..7);
        let world = World::with_depth(depth);
        let (sets, folders) = draw(&mut rng, &world);

        let checks: Vec<_> = folders.iter().map(|row| Check::new(folder::Open, row)).collect();
        let reports = world.permdock.simulate(&ann, &checks, UNIX_EPOCH).await.unwrap();
        let calls = world.calls();
        assert!(calls.len() <= depth as usize + 1, "seed {seed}: {calls:?}");
        let mut lookups = calls.concat();
        lookups.sort();
        assert!(lookups.windows(2).all(|pair| pair[0] != pair[1]), "seed {seed}: {calls:?}");

        for (at, (row, report)) in folders.iter().zip(reports).enumerate() {
            let expected = answer(&sets, at, depth);
            let batched = report.denials().first().map_or(GRANTED, |denial| Err(denial.reason));
            let single = world.enforce(&ann, folder::Open, row).await;
            assert_eq!((batched, single), (expected, expected), "seed {seed}, folder {at}");
            seen.push(expected);
        }
    }
    for kind in [GRANTED, UNRELATED, UNRESOLVED] {
        assert!(seen.iter().filter(|&&one| one == kind).count() > seen.len() / 10, "{kind:?}");
    }
}
