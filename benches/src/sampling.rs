//! Times calls one by one, where each is slow enough for the clock not to matter.

use std::time::{Duration, Instant};

use crate::Result;
use crate::report::percentiles;

/// Prints the percentiles of each step. A round gets its number, and returns the steps' times.
pub fn sample<const N: usize>(
    rounds: u64,
    labels: [impl AsRef<str>; N],
    mut round: impl FnMut(u64) -> Result<[Duration; N]>,
) -> Result {
    let times = (0..rounds).map(&mut round).collect::<Result<Vec<_>>>()?;
    for (step, label) in labels.iter().enumerate() {
        percentiles(label.as_ref(), times.iter().map(|times| times[step]).collect());
    }
    Ok(())
}

pub fn timed<T>(call: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = call();
    (start.elapsed(), result)
}
