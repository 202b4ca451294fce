//! Two instances write at the same moment.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Barrier, mpsc};
use tokio::task::JoinSet;

use super::Problem;
use super::support::{
    Checked, DONE, Stores, WINDOW, charge, count, create, ended, pending, same, update,
};
use crate::store::{Append, Query, Record, Selection, Store, StoreError, Write, Written};

const RACERS: usize = 16;
/// A race that is lost by luck once is rarely lost every time.
const ROUNDS: usize = 8;
const WAKE_PAUSE: Duration = Duration::from_millis(250);

/// What became of each racer's write, by its number.
async fn race<F>(
    stores: &Stores,
    racer: impl Fn(Arc<dyn Store>, usize) -> F,
) -> Checked<Vec<Written>>
where
    F: Future<Output = Result<Written, StoreError>> + Send + 'static,
{
    let (start, mut racers) = (Arc::new(Barrier::new(RACERS)), JoinSet::new());
    for (number, store) in (0..RACERS).zip([&stores.one, &stores.other].into_iter().cycle()) {
        let (start, writing) = (Arc::clone(&start), racer(Arc::clone(store), number));
        racers.spawn(async move {
            start.wait().await;
            (number, writing.await)
        });
    }
    let mut results = vec![DONE; RACERS];
    while let Some(joined) = racers.join_next().await {
        let (number, written) = joined.map_err(|panic| Problem::Panicked(panic.to_string()))?;
        results[number] = written?;
    }
    Ok(results)
}

/// The numbers of the racers who were done, after checking how many, and what the rest were told.
fn winners(results: &[Written], expected: usize, obstacle: Written) -> Checked<Vec<usize>> {
    let done = |&number: &usize| matches!(results[number], Written::Done(_));
    let winners: Vec<usize> = (0..results.len()).filter(done).collect();
    same("the number of writes that were done", winners.len(), expected)?;
    for &written in results.iter().filter(|written| !matches!(written, Written::Done(_))) {
        same("a write that lost", written, obstacle)?;
    }
    Ok(winners)
}

pub(super) async fn creations(stores: Stores) -> Checked {
    for _ in 0..ROUNDS {
        let token = pending("").token;
        // Different requesters, so that a lock on the requester cannot stand in for uniqueness.
        let rival = |number| Record { token: token.clone(), ..pending(&format!("rival {number}")) };
        let rivals: Vec<Record> = (0..RACERS).map(rival).collect();
        let results = race(&stores, |store, number| {
            let record = rivals[number].clone();
            async move { store.write(create(&record, u32::MAX)).await }
        });
        for winner in winners(&results.await?, 1, Written::Conflict)? {
            let latest = stores.other.latest(&token).await?;
            same("the token's record", latest.as_ref(), rivals.get(winner))?;
        }
    }
    Ok(())
}

pub(super) async fn updates(stores: Stores) -> Checked {
    for round in 0..ROUNDS {
        let (first, name) = (pending("updates"), format!("updates {round}"));
        stores.add(&first).await?;
        let next =
            |number: usize| Record { document: number.to_string(), ..ended(&first, "consumed") };
        let results = race(&stores, |store, number| {
            let (record, charge) = (next(number), charge(&name, None));
            async move {
                let entries = ["{}".to_owned()];
                // Every other round is bare, where no lock on a counter can help.
                let mut write: Write<'_> = update(&record);
                if round % 2 == 1 {
                    write.charges = std::slice::from_ref(&charge);
                    write.evidence =
                        Some(Append { tenant: Some(&charge.counter), entries: &entries });
                }
                store.write(write).await
            }
        });
        for winner in winners(&results.await?, 1, Written::Conflict)? {
            stores.holds("the record", &next(winner)).await?;
        }
        same("the count", stores.other.usage(&name, WINDOW).await?, (round % 2) as u64)?;
        same("the number of entries", stores.journal(Some(&name)).await?.len(), round % 2)?;
    }
    Ok(())
}

pub(super) async fn cap(stores: Stores) -> Checked {
    for round in 0..ROUNDS {
        let requester = format!("cap {round}");
        let results = race(&stores, |store, _| {
            let record = pending(&requester);
            async move { store.write(create(&record, 3)).await }
        });
        winners(&results.await?, 3, Written::OverCap)?;
        let selection = Selection::Requester(&requester);
        let all = Query { selection, after: None, limit: 100, newest_first: false };
        same("the number of records", stores.other.list(all).await?.len(), 3)?;
    }
    Ok(())
}

pub(super) async fn charges(stores: Stores) -> Checked {
    for round in 0..ROUNDS {
        let name = format!("charges {round}");
        let results = race(&stores, |store, _| {
            let charge = charge(&name, Some(5));
            async move { store.write(count(&charge)).await }
        })
        .await?;
        winners(&results, 5, Written::Exhausted)?;
        let told = (1..=5).filter(|&used| results.contains(&Written::Done(Some(used))));
        same("the counts that were returned", told.collect(), vec![1, 2, 3, 4, 5])?;
        same("the count", stores.other.usage(&name, WINDOW).await?, 5)?;
    }
    Ok(())
}

pub(super) async fn listening(stores: Stores) -> Checked {
    let (sender, mut wakes) = mpsc::unbounded_channel();
    let (store, mut listener) = (Arc::clone(&stores.other), JoinSet::new());
    listener.spawn(async move {
        store.listen(&move |id: Option<&str>| _ = sender.send(id.map(str::to_owned))).await;
    });
    for status in ["approved", "rejected", "cancelled"] {
        // Nothing says when a store has begun to listen, so it gets one chance after another.
        loop {
            let record = pending("listening");
            stores.add(&record).await?;
            while wakes.try_recv().is_ok() {}
            stores.end(&record, status).await?;
            let woken_or_returned = async {
                while let Some(Some(id)) = wakes.recv().await
                    && id != record.id
                {}
            };
            if tokio::time::timeout(WAKE_PAUSE, woken_or_returned).await.is_ok() {
                break;
            }
        }
    }
    match listener.try_join_next() {
        Some(Err(panic)) => Err(Problem::Panicked(panic.to_string())),
        _ => Ok(()),
    }
}
