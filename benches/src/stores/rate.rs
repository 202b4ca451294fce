//! Approvals on a database, beside a hand-written table with an audit log.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::runtime::Runtime;
use tokio::task::JoinSet;

use super::by_hand::ByHand;
use super::steps::Caller;
use crate::database::Kind;
use crate::report::{Target, ratio, time};
use crate::timing::race;
use crate::{Result, runtime};

const CYCLES: usize = 640;

pub fn run(kind: Kind) -> Result {
    [1, 8, 64].into_iter().try_for_each(|callers| compare(kind, callers))
}

fn compare(kind: Kind, callers: usize) -> Result {
    let runtime = runtime()?;
    let (permdock, _) = runtime.block_on(kind.empty("rate"))?;
    let by_hand = Arc::new(runtime.block_on(ByHand::create(kind, "rate"))?);
    let caller = |number| Caller { org: "acme", name: format!("clerk {number}").leak() };
    let (all, next_id): (Vec<_>, _) =
        ((0..callers).map(caller).collect(), Arc::new(AtomicU64::new(0)));
    let ids = || {
        let next_id = Arc::clone(&next_id);
        (0..CYCLES / callers).map(move |_| next_id.fetch_add(1, Ordering::Relaxed))
    };
    let mut ours = || {
        let tasks = all.iter().map(|&caller| {
            let (permdock, ids) = (permdock.clone(), ids());
            async move {
                for id in ids {
                    caller.cycle(&permdock, id).await?;
                }
                Ok(())
            }
        });
        together(&runtime, tasks);
        // So that sealing is part of our time.
        runtime.block_on(permdock.flush());
    };
    let mut theirs = || {
        let tasks = all.iter().map(|&caller| {
            let (by_hand, ids) = (Arc::clone(&by_hand), ids());
            async move {
                for id in ids {
                    by_hand.cycle(caller, id as i64).await?;
                }
                Ok(())
            }
        });
        together(&runtime, tasks);
    };
    let [ours, theirs] = race(CYCLES, [&mut ours, &mut theirs]);
    time(&format!("ask, approve and resume, {callers} at a time"), ours);
    time("the same, by hand", theirs);
    ratio(&format!("our rate / by hand, {callers} at a time"), theirs / ours, Target::AtLeast(1.2));
    Ok(())
}

fn together(
    runtime: &Runtime,
    tasks: impl Iterator<Item = impl Future<Output = Result> + Send + 'static>,
) {
    let ended = runtime.block_on(async { tasks.collect::<JoinSet<_>>().join_all().await });
    ended.into_iter().collect::<Result>().expect("every call succeeds");
}
