//! Approvals on a database, beside the durable commits that they need.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::runtime::Runtime;
use tokio::sync::Mutex;
use tokio::task::JoinSet;

use super::steps::{ALICE, Caller};
use crate::database::Kind;
use crate::report::{Target, ratio, time};
use crate::timing::race;
use crate::{Result, runtime};

const CYCLES: usize = 200;
const NAMES: [&str; 8] = ["ann", "cal", "dee", "eli", "fay", "gus", "hal", "ivy"];

pub fn run(kind: Kind) -> Result {
    compare(kind, "one caller", &[ALICE])?;
    compare(kind, "8 callers in one tenant", &NAMES.map(|name| Caller { org: "acme", name }))?;
    compare(kind, "8 callers in 8 tenants", &NAMES.map(|name| Caller { org: name, name }))
}

fn compare(kind: Kind, label: &str, callers: &[Caller]) -> Result {
    let runtime = runtime()?;
    let (permdock, mut first) = runtime.block_on(kind.empty("rate"))?;
    runtime.block_on(first.run("CREATE TABLE bare (value INTEGER)"))?;
    // SQLite has one writer at a time. Queueing for one connection is faster than its busy waits.
    let shared = Arc::new(Mutex::new(first));
    let mut connections = vec![shared; callers.len()];
    if let Kind::Postgres = kind {
        for connection in &mut connections[1..] {
            *connection = Arc::new(Mutex::new(runtime.block_on(kind.connect("rate"))?));
        }
    }
    let (each, next_id) = (CYCLES / callers.len(), Arc::new(AtomicU64::new(0)));
    let mut cycles = || {
        let tasks = callers.iter().map(|&caller| {
            let (permdock, next_id) = (permdock.clone(), Arc::clone(&next_id));
            async move {
                for _ in 0..each {
                    caller.cycle(&permdock, next_id.fetch_add(1, Ordering::Relaxed)).await?;
                }
                Ok(())
            }
        });
        together(&runtime, tasks);
    };
    let thrice = |sql: &'static str| {
        let tasks = connections.iter().cloned().map(|connection| async move {
            for _ in 0..3 * each {
                connection.lock().await.run(sql).await?;
            }
            Ok(())
        });
        together(&runtime, tasks);
    };
    let [ours, commits, trips] = race(
        CYCLES,
        [
            &mut cycles,
            // The cheapest commit there is: one small row, with no index, pool or transaction.
            &mut || thrice("INSERT INTO bare VALUES (1)"),
            &mut || thrice("SELECT 1"),
        ],
    );
    time(&format!("ask, approve and resume, {label}"), ours);
    time("three bare durable commits", commits);
    time("one empty round trip", trips / 3.0);
    ratio(&format!("rate / bare commits, {label}"), commits / ours, Target::AtLeast(0.7));
    Ok(())
}

fn together(
    runtime: &Runtime,
    tasks: impl Iterator<Item = impl Future<Output = Result> + Send + 'static>,
) {
    let ended = runtime.block_on(async { tasks.collect::<JoinSet<_>>().join_all().await });
    ended.into_iter().collect::<Result>().expect("every call succeeds");
}
