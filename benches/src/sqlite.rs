//! Ask, approve and resume on SQLite, beside the three durable commits that they need.

use std::fs;

use permdock_approvals::{PermDock, Refusal, SqliteStore};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{Connection, SqliteConnection};

use crate::payouts::{All, Role, numbered, payout, person};
use crate::report::{Target, ratio, time};
use crate::timing::race;
use crate::{Result, scratch};

const CYCLES: usize = 200;

pub fn run() -> Result {
    // Under `target`, since the system's temporary directory may be in memory.
    let directory = scratch::directory("sqlite")?;
    fs::remove_dir_all(&directory)?;
    fs::create_dir(&directory)?;

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let url = format!("sqlite://{}", directory.join("approvals.db").display());
    let permdock = PermDock::new(runtime.block_on(SqliteStore::open(&url))?);
    let options = SqliteConnectOptions::new()
        .filename(directory.join("bare.db"))
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full);
    let mut bare = runtime.block_on(SqliteConnection::connect_with(&options))?;
    runtime.block_on(sqlx::query("CREATE TABLE bare (value INTEGER)").execute(&mut bare))?;

    let mut ids = 0..;
    let [ours, commits] = race(
        CYCLES,
        [
            &mut || {
                let cycles = cycles(&permdock, ids.by_ref().take(CYCLES));
                runtime.block_on(cycles).expect("every cycle ends in a clearance");
            },
            &mut || runtime.block_on(commit(&mut bare, 3 * CYCLES)).expect("SQLite commits"),
        ],
    );
    time("ask, approve and resume", ours);
    time("three bare durable commits", commits);
    ratio("rate of cycles / rate of bare commits", commits / ours, Target::AtLeast(0.7));
    Ok(())
}

async fn cycles(permdock: &PermDock<All>, ids: impl Iterator<Item = u64>) -> Result {
    let (alice, bob) = (person("alice", Role::Clerk), person("bob", Role::Finance));
    for row in ids.map(numbered) {
        let asked = permdock.enforce(&alice, payout::Release, &row).await;
        let Err(Refusal::ApprovalRequired(request)) = asked else {
            return Err("a release should need approval".into());
        };
        permdock.approve(&bob, request.id, None).await?;
        permdock.resume(&alice, payout::Release, &row, request.token).await?;
    }
    Ok(())
}

/// The cheapest commit there is: one small row, with no index, pool or explicit transaction.
async fn commit(connection: &mut SqliteConnection, commits: usize) -> Result {
    for _ in 0..commits {
        sqlx::query("INSERT INTO bare VALUES (1)").execute(&mut *connection).await?;
    }
    Ok(())
}
