//! Writes the chains as JSON Lines.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use serde_json::value::RawValue;

use super::lines::{FORMAT, Line, SEAL_TYPE, Seal, Totals};
use super::witness::Signer;
use crate::store::chain::{Head, Link, digest};
use crate::store::{Store, StoreError, Unsealed};

const BATCH: u32 = 1_000;

/// An export stopped. What was written lacks its last line, so it does not verify.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The store could not be read.
    #[error("cannot read the store: {0}")]
    Store(#[from] StoreError),
    /// The output could not be written.
    #[error("cannot write the export: {0}")]
    Output(#[from] io::Error),
}

/// Writes the chains whose tenant is `wanted`, while the app goes on writing. The file holds all
/// that was committed before the call, and only the unsealed entries are ever in memory at once.
///
/// `progress` hears the totals so far after each batch. Nothing is checked: a damaged chain is
/// written as it is, for [`verify`](super::verify) to name the damage.
pub async fn export(
    store: &dyn Store,
    wanted: impl Fn(Option<&str>) -> bool,
    out: impl Write,
    progress: impl FnMut(Totals),
) -> Result<Totals, ExportError> {
    write_chains(store, None, wanted, out, progress).await
}

/// Like [`export`], and signs the list of chains, so that none can be dropped from the file.
///
/// Each head keeps the signature that the store holds. Signing heads here would make a chain that
/// was tampered with in the store look sound.
#[cfg(feature = "signing")]
pub async fn export_sealed(
    store: &dyn Store,
    key: &super::SigningKey,
    wanted: impl Fn(Option<&str>) -> bool,
    out: impl Write,
    progress: impl FnMut(Totals),
) -> Result<Totals, ExportError> {
    let key = key.clone();
    let signer: &Signer = &move |kind, claims| key.sign(kind, claims);
    write_chains(store, Some(signer), wanted, out, progress).await
}

async fn write_chains(
    store: &dyn Store,
    signer: Option<&Signer>,
    wanted: impl Fn(Option<&str>) -> bool,
    out: impl Write,
    progress: impl FnMut(Totals),
) -> Result<Totals, ExportError> {
    let mut file = File { out, progress, totals: Totals::default(), seal: Seal::default() };
    file.write(&Line::PermdockEvidence { v: FORMAT })?;
    // Before the heads. An entry that is sealed meanwhile is then read twice, and not missed.
    let mut journals = BTreeMap::new();
    for tenant in store.unsealed_tenants().await? {
        let journal = match wanted(tenant.as_deref()) {
            true => Some(Journal::read(store, tenant.as_deref()).await?),
            false => None,
        };
        journals.insert(tenant, journal);
    }
    let mut heads = store.heads(None, BATCH).await?;
    while let Some(last) = heads.last().cloned() {
        for head in heads {
            let journal = journals.remove(&head.tenant);
            if let Some(unsealed) =
                journal.unwrap_or_else(|| wanted(head.tenant.as_deref()).then(Journal::default))
            {
                file.chain(store, head, unsealed).await?;
            }
        }
        heads = store.heads(Some(&last), BATCH).await?;
    }
    for (tenant, unsealed) in journals {
        if let Some(unsealed) = unsealed {
            // It may have got its chain since, at a place that the pages had passed.
            let head = store.head(tenant.as_deref()).await?;
            file.chain(store, head.unwrap_or(Head { tenant, ..Head::default() }), unsealed).await?;
        }
    }
    let totals @ Totals { chains, records, unsealed } = file.totals;
    let seal = signer.map(|sign| sign(SEAL_TYPE, &file.seal.claims(totals)));
    file.write(&Line::End { chains, records, unsealed, seal })?;
    Ok(file.out.flush().map(|()| totals)?)
}

/// One tenant's unsealed entries, at one moment.
#[derive(Default)]
struct Journal {
    /// The chain's length just before. Only a link past that can be one of these entries.
    follows: i64,
    entries: Vec<Unsealed>,
}

impl Journal {
    async fn read(store: &dyn Store, tenant: Option<&str>) -> Result<Self, StoreError> {
        let follows = store.head(tenant).await?.map_or(0, |head| head.length);
        Ok(Self { follows, entries: store.unsealed(tenant, u32::MAX).await? })
    }
}

struct File<Out, Progress> {
    out: Out,
    progress: Progress,
    totals: Totals,
    seal: Seal,
}

impl<Out: Write, Progress: FnMut(Totals)> File<Out, Progress> {
    fn write(&mut self, line: &Line) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, line)?;
        self.out.write_all(b"\n")
    }

    async fn chain(
        &mut self,
        store: &dyn Store,
        head: Head,
        journal: Journal,
    ) -> Result<(), ExportError> {
        self.write(&Line::Head(head.clone()))?;
        self.seal.add(&head.hash);
        self.totals.chains += 1;
        let mut unsealed: HashSet<&str> =
            journal.entries.iter().map(|it| it.entry.as_str()).collect();
        let mut reached = 0;
        // Links past the head that was read belong to a later export.
        while reached < head.length {
            let links = store.links(head.tenant.as_deref(), reached, BATCH).await?;
            reached = links.last().map_or(head.length, |last| last.position.max(reached + 1));
            let links = links.into_iter().filter(|link| link.position <= head.length);
            for Link { position, previous, entry, hash } in links {
                if position > journal.follows {
                    unsealed.remove(entry.as_str());
                }
                self.write(&Line::Record { position, previous, entry: as_json(&entry)?, hash })?;
                self.totals.records += 1;
            }
            (self.progress)(self.totals);
        }
        for Unsealed { entry, .. } in
            journal.entries.iter().filter(|it| unsealed.contains(&*it.entry))
        {
            self.write(&Line::Unsealed { entry: as_json(entry)? })?;
            self.seal.add(&digest(&[entry.as_bytes()]));
            self.totals.unsealed += 1;
        }
        Ok(())
    }
}

/// An entry that was damaged so that it is no longer one line of JSON is written as a string.
/// `verify` then reports it as edited.
fn as_json(entry: &str) -> io::Result<Box<RawValue>> {
    let raw = RawValue::from_string(entry.to_owned()).ok().filter(|_| !entry.contains('\n'));
    Ok(raw.map_or_else(|| serde_json::value::to_raw_value(entry), Ok)?)
}
