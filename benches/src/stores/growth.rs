//! Resuming and listing as a database grows.

use std::fs;

use permdock_approvals::{Paging, PermDock};
use permdock_core::Token;

use super::steps::ALICE;
use crate::database::Kind;
use crate::payouts::{All, Role, person};
use crate::report::{Target, ratio, time};
use crate::timing::{race, race_for};
use crate::{Result, runtime};

const ROUNDS: usize = 7;
const CALLS: usize = 50;

pub fn run(kind: Kind) -> Result {
    let runtime = runtime()?;
    let mut small = runtime.block_on(Filled::new(kind, "small", 10_000))?;
    let mut large = runtime.block_on(Filled::new(kind, "large", 1_000_000))?;
    let report = |label: &str, [small, large]: [f64; 2]| {
        time(&format!("{label}, 10,000 requests"), small);
        time(&format!("{label}, 1,000,000 requests"), large);
        ratio(&format!("{label}, large / small"), large / small, Target::AtMost(2.0));
    };
    let resumes = |store: &mut Filled| runtime.block_on(store.resumes()).expect("each is cleared");
    report(
        "resume",
        race_for(ROUNDS, CALLS, [&mut || resumes(&mut small), &mut || resumes(&mut large)]),
    );
    let pages = |store: &Filled| runtime.block_on(store.pages()).expect("each page is read");
    report("first page", race(CALLS, [&mut || pages(&small), &mut || pages(&large)]));
    let mut peaks = Vec::new();
    for (store, size) in [(&mut small, "10,000"), (&mut large, "1,000,000")] {
        let peak = peak_megabytes(|| {
            resumes(store);
            pages(store);
        })?;
        println!("  {:<56}{peak:>9.1} MB", format!("peak resident memory, {size} requests"));
        peaks.push(peak);
    }
    ratio("memory, large / small", peaks[1] / peaks[0], Target::AtMost(1.1));
    Ok(())
}

/// Of this whole process while `work` runs. Linux only.
fn peak_megabytes(work: impl FnOnce()) -> Result<f64> {
    fs::write("/proc/self/clear_refs", "5")?;
    work();
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak.ok_or("no peak in the process's status")?.trim().parse::<f64>()? / 1e3)
}

struct Filled {
    permdock: PermDock<All>,
    approved: Vec<(u64, Token)>,
}

impl Filled {
    /// Copies of one consumed request, under scattered keys, and then real requests.
    async fn new(kind: Kind, name: &str, count: u32) -> Result<Self> {
        let (permdock, mut bare) = kind.empty(name).await?;
        ALICE.cycle(&permdock, 0).await?;
        bare.run(&format!(
            "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {count})
             INSERT INTO permdock_requests (id, token, generation, revision, tenant, requester, row_key, status, expires_at, document)
             SELECT n * 2654435761 % 4294967296 || id, 'pd1.' || (n * 2654435761 % 4294967296) || token, generation,
                 revision, tenant, requester, n || row_key, status, expires_at, document
             FROM copies, (SELECT * FROM permdock_requests LIMIT 1) AS original"
        ))
        .await?;
        bare.run("ANALYZE permdock_requests").await?;
        let (mut ids, mut ready) = (1.., Vec::new());
        for id in ids.by_ref().take((ROUNDS + 1) * CALLS) {
            ready.push(ALICE.approved(&permdock, id).await?);
        }
        for id in ids.take(60) {
            ALICE.ask(&permdock, id).await?;
        }
        Ok(Self { permdock, approved: ready })
    }

    async fn resumes(&mut self) -> Result {
        for call in self.approved.drain(..CALLS) {
            ALICE.resume(&self.permdock, call).await?;
        }
        Ok(())
    }

    async fn pages(&self) -> Result {
        let bob = person("bob", Role::Finance);
        for _ in 0..CALLS {
            if self.permdock.pending(&bob, Paging::default()).await?.items.is_empty() {
                return Err("the inbox should not be empty".into());
            }
        }
        Ok(())
    }
}
