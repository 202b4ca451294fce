//! Checks an export. It keeps a few bytes for each tenant, and for each request of one chain.

mod baseline;
mod chain;
mod error;
mod reader;

use std::io::BufRead;

pub use self::baseline::Baseline;
use self::chain::Chain;
pub use self::error::{Flaw, VerifyError};
use self::reader::Lines;
use super::lines::{Line, SEAL_TYPE, Seal, Totals};
use super::verifier::Verifier;

/// An export that holds together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verified {
    /// What it holds.
    pub totals: Totals,
    /// Whether each head's signature was checked. If not, a chain could have been rewritten whole.
    pub signed: bool,
    /// Whether one of the keys sealed the file. If not, a whole chain could have been dropped.
    pub sealed: bool,
}

/// Checks every chain of an [`export`](super::export) and the life cycle of every request in it.
/// With `keys`, it also checks the signature of each head and of each unsealed entry.
///
/// `progress` hears the totals so far after each record.
pub fn verify(
    input: impl BufRead,
    keys: Option<&dyn Verifier>,
    progress: impl FnMut(Totals),
) -> Result<Verified, VerifyError> {
    verify_since(input, keys, &mut Baseline::default(), progress)
}

/// Like [`verify`], and the export must hold all that the one in `baseline` did. If it does, it
/// becomes the baseline. So start with the default, and pass the exports from oldest to newest.
pub fn verify_since(
    mut input: impl BufRead,
    keys: Option<&dyn Verifier>,
    baseline: &mut Baseline,
    mut progress: impl FnMut(Totals),
) -> Result<Verified, VerifyError> {
    let mut lines = Lines::open(&mut input)?;
    let (mut totals, mut seal, mut seen) =
        (Totals::default(), Seal::default(), Baseline::default());
    let mut chain = None::<Chain<'_>>;
    let signature = loop {
        let line = match (lines.next(), &chain) {
            (Err(VerifyError::File { .. }), Some(chain)) if chain.length < chain.head.length => {
                return Err(chain.flawed(chain.length + 1, Flaw::Edited, lines.number));
            }
            (line, _) => line?.ok_or_else(|| lines.cut_short())?,
        };
        match (&line, &mut chain) {
            (Line::Record { position, previous, entry, hash }, Some(chain)) => {
                chain.extend(*position, previous, entry.get(), hash, &mut lines)?;
                totals.records += 1;
                progress(totals);
                continue;
            }
            (Line::Unsealed { entry }, Some(chain)) => {
                seal.add(&chain.add_unsealed(entry.get(), lines.number)?);
                totals.unsealed += 1;
                continue;
            }
            _ => seen.0.extend(chain.take().map(|chain| chain.close(lines.number)).transpose()?),
        }
        match line {
            Line::Head(head) if seen.0.contains_key(&head.tenant) => {
                return Err(lines.flawed("this tenant's chain is in the file twice"));
            }
            Line::Head(head) => {
                seal.add(&head.hash);
                totals.chains += 1;
                let earlier = baseline.0.get(&head.tenant).cloned().unwrap_or_default();
                chain = Some(Chain::new(head, keys, earlier));
            }
            Line::End { chains, records, unsealed, seal }
                if totals == (Totals { chains, records, unsealed }) =>
            {
                break seal;
            }
            Line::End { .. } => {
                return Err(lines.flawed(
                    "the export counts other totals, so a whole chain or an unsealed entry was removed or added",
                ));
            }
            _ => return Err(lines.flawed("expected a chain's head")),
        }
    };
    let sealed = keys.zip(signature).map(|(keys, jws)| keys.claims(&jws, SEAL_TYPE));
    match &sealed {
        Some(None) => return Err(lines.flawed("none of these keys made the export's seal")),
        Some(Some(claims)) if *claims != seal.claims(totals) => {
            return Err(lines.flawed(
                "the seal covers other chains, so a whole chain was removed, added or replaced",
            ));
        }
        _ => {}
    }
    if let Some(tenant) = baseline.0.keys().find(|&tenant| !seen.0.contains_key(tenant)).cloned() {
        let (flaw, line) = (Flaw::RolledBack, lines.number);
        return Err(VerifyError::Record { tenant, position: 1, flaw, line });
    }
    if lines.next()?.is_some() {
        return Err(lines.flawed("there is more after the export's last line"));
    }
    *baseline = seen;
    Ok(Verified { totals, signed: keys.is_some(), sealed: sealed.is_some() })
}
