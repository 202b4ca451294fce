//! `cargo check` of generated policies, with the compiler's default limits.

use crate::report::{Target, ratio, time};
use crate::scratch::{Crate, permdock_core};
use crate::timing::race_for;
use crate::{Result, generate};

/// Linear, with room for noise and for the compiler outgrowing the caches.
const LINEAR: Target = Target::AtMost(1.25);

/// Roles and resources grow with the rules. It has one round, which takes half a minute.
pub fn spread() -> Result {
    grow(1, [100, 1_000, 10_000], |rules| generate::spread(rules / 10, (rules / 50).max(5)))
}

/// The last step is there to show a quadratic term that the first one hides.
pub fn single() -> Result {
    grow(3, [100, 1_000, 3_000], |rules| generate::single(rules, 20))
}

fn grow<const N: usize>(rounds: usize, sizes: [usize; N], policy: fn(usize) -> String) -> Result {
    let scratch = Crate::new("checked", "shared-target", &permdock_core())?;
    let check = |source: &str| {
        scratch.write("lib.rs", source)?;
        scratch.cargo(&["check", "--quiet"])
    };
    // Builds the dependencies, which are not timed.
    check("")?;
    let mut contenders = sizes
        .map(policy)
        .map(|source| move || drop(check(&source).unwrap_or_else(|error| panic!("{error}"))));
    let times = race_for(rounds, 1, contenders.each_mut().map(|run| run as &mut dyn FnMut()));

    for (rules, nanoseconds) in sizes.iter().zip(times) {
        time(&format!("cargo check, {rules} rules"), nanoseconds);
    }
    let per_rule = |step: usize| times[step] / sizes[step] as f64;
    for step in 1..N {
        let label = format!("time per rule, {} rules / {} rules", sizes[step], sizes[step - 1]);
        ratio(&label, per_rule(step) / per_rule(step - 1), LINEAR);
    }
    Ok(())
}
