//! Times contenders side by side.

use std::time::Instant;

/// Nanoseconds per operation of each contender, as the median of 7 rounds.
///
/// One call of a contender performs `operations` operations.
pub fn race<const N: usize>(operations: usize, contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    race_for(7, operations, contenders)
}

/// Contenders take turns within each round, so that a slow spell of the machine hits them all.
pub fn race_for<const N: usize>(
    rounds: usize,
    operations: usize,
    mut contenders: [&mut dyn FnMut(); N],
) -> [f64; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            let start = Instant::now();
            contender();
            samples.push(start.elapsed());
        }
    }
    samples.map(|mut samples| {
        samples.sort();
        samples[rounds / 2].as_nanos() as f64 / operations as f64
    })
}
