//! Writes the chains as JSON Lines.

use std::io::{self, Write};

use serde_json::value::RawValue;

use super::lines::{FORMAT, Line, SEAL_TYPE, Seal, Totals};
use crate::store::chain::{Head, Link, Signer};
use crate::store::{Store, StoreError};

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

/// Writes the chains whose tenant is `wanted`, in constant memory, while the app goes on writing.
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
    mut out: impl Write,
    mut progress: impl FnMut(Totals),
) -> Result<Totals, ExportError> {
    let mut write = |line: &Line| {
        serde_json::to_writer(&mut out, line)
            .map_err(io::Error::from)
            .and_then(|()| out.write_all(b"\n"))
    };
    write(&Line::PermdockEvidence { v: FORMAT })?;
    let (mut totals, mut seal, mut last) = (Totals::default(), Seal::default(), None::<Head>);
    loop {
        let heads = store.heads(last.as_ref(), BATCH).await?;
        for head in heads.iter().filter(|head| wanted(head.tenant.as_deref())) {
            write(&Line::Head(head.clone()))?;
            seal.add(head);
            totals.chains += 1;
            let mut position = 0;
            // Links past the head that was read belong to a later export.
            while position < head.length {
                let links = store.links(head.tenant.as_deref(), position, BATCH).await?;
                position = links.last().map_or(head.length, |last| last.position.max(position + 1));
                for link in links.into_iter().filter(|link| link.position <= head.length) {
                    write(&record(link)?)?;
                    totals.records += 1;
                }
                progress(totals);
            }
        }
        last = heads.into_iter().next_back();
        if last.is_none() {
            let seal = signer.map(|sign| sign(SEAL_TYPE, &seal.claims(totals)));
            write(&Line::End { chains: totals.chains, records: totals.records, seal })?;
            return Ok(out.flush().map(|()| totals)?);
        }
    }
}

fn record(Link { position, previous, entry, hash }: Link) -> io::Result<Line> {
    // An entry that was damaged so that it is no longer one line of JSON is written as a string.
    // `verify` then reports it as edited.
    let raw = RawValue::from_string(entry.clone()).ok().filter(|_| !entry.contains('\n'));
    let entry = raw.map_or_else(|| serde_json::value::to_raw_value(&entry), Ok)?;
    Ok(Line::Record { position, previous, entry, hash })
}
