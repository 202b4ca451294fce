//! `evidence export` and `evidence verify`, on the records of real approvals in SQLite.

use std::fs;

use super::Shell;
use crate::database::Kind;
use crate::sampling::sample;
use crate::stores::steps::ALICE;
use crate::{Result, runtime};

pub fn run() -> Result {
    let (shell, runtime) = (Shell::new("evidence")?, runtime()?);
    let (permdock, _) = runtime.block_on(Kind::Sqlite.empty("evidence"))?;
    let (url, mut done) = (Kind::Sqlite.url("evidence")?, 0);
    for approvals in [10, 5_000] {
        for id in done..approvals {
            runtime.block_on(ALICE.cycle(&permdock, id))?;
        }
        done = approvals;
        let labels = ["export", "verify"].map(|name| format!("{name}, {approvals} approvals"));
        sample(7, labels, |_| {
            let (export, lines) =
                shell.run("evidence export", &[("PERMDOCK_DATABASE_URL", &url)])?;
            assert!(lines.lines().count() as u64 > 3 * approvals);
            fs::write(shell.directory.join("evidence.jsonl"), lines)?;
            Ok([export, shell.run("evidence verify evidence.jsonl", &[])?.0])
        })?;
    }
    Ok(())
}
