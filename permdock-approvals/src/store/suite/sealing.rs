//! Entries go from the journal to their chain, each of them once.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::Problem;
use super::support::{Attempt, Checked, DONE, Stores, attest, same};
use crate::store::StoreError;

const TENANTS: [Option<&str>; 5] = [None, Some(""), Some("North"), Some("north"), Some("null")];

fn entries() -> [String; 4] {
    [r#"{"z": 1.10,"a":"é\u0000\\"}"#, "{}", "{}", "[1]"].map(str::to_owned)
}

pub(super) async fn journal(stores: Stores) -> Checked {
    let (store, entries) = (&stores.other, entries());
    for tenant in TENANTS {
        same("a journal that was never written", stores.journal(tenant).await?, Vec::new())?;
        for part in entries.chunks(2) {
            stores.expect("appending", attest(tenant, part), DONE).await?;
        }
        same("a journal", &stores.journal(tenant).await?[..], &entries)?;
        same("the size of a journal's start", store.unsealed(tenant, 3).await?.len(), 3)?;
        same("the head of a chain that was never sealed", store.head(tenant).await?, None)?;
    }
    let mut tenants = store.unsealed_tenants().await?;
    tenants.sort();
    same(
        "the tenants with a journal",
        tenants.iter().map(Option::as_deref).collect(),
        TENANTS.to_vec(),
    )?;
    same("the number of unsealed entries", store.backlog().await?.unsealed, 20)
}

pub(super) async fn chains(stores: Stores) -> Checked {
    let (store, mut expected) = (&stores.other, Vec::new());
    for tenant in TENANTS {
        same("a chain that was never sealed", store.links(tenant, 0, 10).await?, Vec::new())?;
        let mut chain = Vec::new();
        for sealed in [2, 4] {
            let late = Attempt::prepare(&**store, tenant, 1).await?;
            let attempt = Attempt::prepare(&*stores.one, tenant, 2).await?;
            same("sealing", stores.one.seal(attempt.sealing()).await?, true)?;
            same("sealing after a head that has moved", store.seal(late.sealing()).await?, false)?;
            same(
                "the rest of the journal",
                &stores.journal(tenant).await?[..],
                &entries()[sealed..],
            )?;
            same("a head", store.head(tenant).await?.as_ref(), Some(&attempt.head))?;
            chain.extend(attempt.links);
        }
        same("a chain", &store.links(tenant, 0, 10).await?, &chain)?;
        same("a page of links", Some(&store.links(tenant, 1, 2).await?[..]), chain.get(1..3))?;
        same("the links past the end", store.links(tenant, 4, 10).await?, Vec::new())?;
        expected.extend(store.head(tenant).await?);
    }
    same("the tenants with a journal", store.unsealed_tenants().await?, Vec::new())?;
    let mut heads = Vec::new();
    for size in [2, 2, 1, 0] {
        let page = store.heads(heads.last(), 2).await?;
        same("the size of a page of heads", page.len(), size)?;
        heads.extend(page);
    }
    heads.sort_by(|a, b| a.tenant.cmp(&b.tenant));
    same("the heads", heads, expected)
}

/// Eight writers each add entries in their own order, and each seals between its writes.
pub(super) async fn racing(stores: Stores) -> Checked {
    const TENANT: Option<&str> = Some("racing seals");
    const EACH: usize = 12;
    let mut writers = JoinSet::new();
    for (writer, store) in (0..8).zip([&stores.one, &stores.other].into_iter().cycle()) {
        let store = Arc::clone(store);
        writers.spawn(async move {
            for step in 0..EACH {
                store.write(attest(TENANT, &[format!("[{writer},{step}]")])).await?;
                let attempt = Attempt::prepare(&*store, TENANT, 5).await?;
                tokio::task::yield_now().await;
                if !attempt.links.is_empty() {
                    store.seal(attempt.sealing()).await?;
                }
            }
            Ok::<_, StoreError>(())
        });
    }
    while let Some(ended) = writers.join_next().await {
        ended.map_err(|panic| Problem::Panicked(panic.to_string()))??;
    }
    let chain = stores.other.links(TENANT, 0, 1_000).await?;
    let hashes = [""].into_iter().chain(chain.iter().map(|link| link.hash.as_str()));
    let is_unbroken = chain.iter().zip(hashes).all(|(link, before)| link.previous == before);
    same("whether each link follows the one before", is_unbroken, true)?;
    let mut all: Vec<String> = chain.into_iter().map(|link| link.entry).collect();
    all.extend(stores.journal(TENANT).await?);
    for writer in 0..8 {
        let own: Vec<_> =
            all.iter().filter(|it| it.starts_with(&format!("[{writer},"))).cloned().collect();
        same(
            "one writer's entries",
            own,
            (0..EACH).map(|step| format!("[{writer},{step}]")).collect(),
        )?;
    }
    Ok(())
}
