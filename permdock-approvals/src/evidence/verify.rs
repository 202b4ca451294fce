//! Checks an export, in constant memory.

use std::io::{self, BufRead, Read};

use permdock_core::__private::canonical_text;
use serde::Deserialize;
use serde_json::Value;

use super::chain::{HEAD_TYPE, Head, link_hash};
use super::export::Totals;
use super::lines::{FORMAT, Line};

const MAX_LINE_BYTES: u64 = 1024 * 1024;

/// Checks signatures. With the feature `signing`, a public key is one, and so is a `Vec` of them.
pub trait Verifier {
    /// The claims of a compact JWS of this type, if it has a good signature.
    fn claims(&self, jws: &str, kind: &str) -> Option<Value>;
}

/// An export that holds together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verified {
    /// What it holds.
    pub totals: Totals,
    /// Whether each head's signature was checked. If not, a chain could have been rewritten whole.
    pub signed: bool,
}

/// What is wrong with a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// It does not match its hash, or the next record's.
    #[error("was edited")]
    Edited,
    /// It is not there.
    #[error("was removed")]
    Removed,
    /// It stands in another place, or twice.
    #[error("is out of order")]
    Reordered,
    /// The head does not cover it.
    #[error("lies past the chain's head")]
    PastHead,
    /// It is the last, and the head has another hash: it was edited, or one before it was and
    /// the hashes were made anew.
    #[error("does not match the chain's head, so it or an earlier one was rewritten")]
    Rewritten,
    /// It is the last, and none of the keys has signed a head that ends with it.
    #[error(
        "ends a chain whose head none of these keys has signed, so the chain may be cut short or rewritten"
    )]
    Unsigned,
}

/// Why an export does not verify.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// The first record that is not as it was written.
    #[error("record {position} of {} {flaw} (line {line})", chain_name(tenant.as_deref()))]
    Record {
        /// Whose chain.
        tenant: Option<String>,
        /// From 1.
        position: i64,
        /// What is wrong.
        flaw: Flaw,
        /// The line at which it shows, from 1.
        line: u64,
    },
    /// The file is not a whole export.
    #[error("line {line}: {problem}")]
    File {
        /// From 1.
        line: u64,
        /// What is wrong.
        problem: String,
    },
    /// It could not be read.
    #[error("cannot read the export: {0}")]
    Input(#[from] io::Error),
}

fn chain_name(tenant: Option<&str>) -> String {
    tenant.map_or("the chain without a tenant".to_owned(), |tenant| format!("tenant {tenant:?}"))
}

/// Checks every chain of an [`export`](super::export), and with `keys` each head's signature.
///
/// `progress` hears the totals so far after each record.
pub fn verify(
    input: impl BufRead,
    keys: Option<&dyn Verifier>,
    mut progress: impl FnMut(Totals),
) -> Result<Verified, VerifyError> {
    let mut lines = Lines { input, number: 0, text: String::new() };
    match lines.next() {
        Ok(Some(Line::PermdockEvidence { v: FORMAT })) => {}
        Ok(Some(Line::PermdockEvidence { v })) => {
            return Err(
                lines.flawed(format!("this export has format {v}; upgrade PermDock to read it"))
            );
        }
        Err(error @ VerifyError::Input(_)) => return Err(error),
        _ => return Err(lines.flawed("this is not a PermDock evidence export")),
    }
    let (mut totals, mut chain) = (Totals::default(), None::<Chain>);
    loop {
        let line = match (lines.next(), &chain) {
            (Err(VerifyError::File { .. }), Some(chain))
                if chain.length < chain.head.length && lines.text.ends_with('\n') =>
            {
                return Err(chain.flawed(chain.length + 1, Flaw::Edited, lines.number));
            }
            (line, _) => line?,
        };
        if let (Some(Line::Record { position, previous, entry, hash }), Some(chain)) =
            (&line, &mut chain)
        {
            chain.extend(*position, previous, entry.get(), hash, &mut lines)?;
            totals.records += 1;
            progress(totals);
            continue;
        }
        chain.take().map_or(Ok(()), |chain| chain.close(keys, lines.number))?;
        match line {
            Some(Line::Head(head)) => chain = Some(Chain { head, length: 0, hash: String::new() }),
            Some(Line::End { chains, records }) if (Totals { chains, records }) == totals => break,
            Some(Line::End { .. }) => {
                return Err(lines.flawed(
                    "the export counts other totals, so a whole chain was removed or added",
                ));
            }
            Some(_) => return Err(lines.flawed("expected a chain's head")),
            None => {
                return Err(lines.flawed("the file is cut short: it lacks the export's last line"));
            }
        }
        totals.chains += 1;
    }
    match lines.next()? {
        None => Ok(Verified { totals, signed: keys.is_some() }),
        Some(_) => Err(lines.flawed("there is more after the export's last line")),
    }
}

/// One chain, as far as it has been read.
struct Chain {
    head: Head,
    length: i64,
    hash: String,
}

impl Chain {
    fn extend(
        &mut self,
        position: i64,
        previous: &str,
        entry: &str,
        hash: &str,
        lines: &mut Lines<impl BufRead>,
    ) -> Result<(), VerifyError> {
        #[derive(Deserialize)]
        struct Owner {
            tenant: Option<String>,
        }

        let (expected, line) = (self.length + 1, lines.number);
        let is_whole = canonical_text(entry.as_bytes())
            .is_ok_and(|entry| link_hash(position, previous, &entry) == hash)
            && serde_json::from_str::<Owner>(entry)
                .is_ok_and(|owner| owner.tenant == self.head.tenant);
        let (position, flaw) = if !is_whole {
            (expected, Flaw::Edited)
        } else if position < expected {
            (position, Flaw::Reordered)
        } else if position > expected {
            (expected, if lines.has_later(expected) { Flaw::Reordered } else { Flaw::Removed })
        } else if position > self.head.length {
            (position, Flaw::PastHead)
        } else if previous != self.hash {
            // The one before was given a new hash to match its edit.
            (self.length.max(1), Flaw::Edited)
        } else {
            self.length = position;
            hash.clone_into(&mut self.hash);
            return Ok(());
        };
        Err(self.flawed(position, flaw, line))
    }

    fn close(&self, keys: Option<&dyn Verifier>, line: u64) -> Result<(), VerifyError> {
        let signed = keys
            .map(|keys| self.head.signature.as_ref().and_then(|jws| keys.claims(jws, HEAD_TYPE)));
        // A head that was shortened still carries the signature of the longer chain.
        let signed_length = signed.as_ref().and_then(|claims| claims.as_ref()?["length"].as_i64());
        if self.length < self.head.length.max(signed_length.unwrap_or(0)) {
            Err(self.flawed(self.length + 1, Flaw::Removed, line))
        } else if self.hash != self.head.hash {
            Err(self.flawed(self.length, Flaw::Rewritten, line))
        } else if signed.is_some_and(|claims| claims != Some(self.head.claims())) {
            Err(self.flawed(self.length, Flaw::Unsigned, line))
        } else {
            Ok(())
        }
    }

    fn flawed(&self, position: i64, flaw: Flaw, line: u64) -> VerifyError {
        VerifyError::Record { tenant: self.head.tenant.clone(), position, flaw, line }
    }
}

struct Lines<R> {
    input: R,
    number: u64,
    text: String,
}

impl<R: BufRead> Lines<R> {
    fn next(&mut self) -> Result<Option<Line>, VerifyError> {
        loop {
            self.text.clear();
            self.number += 1;
            let read = self.input.by_ref().take(MAX_LINE_BYTES).read_line(&mut self.text)?;
            let text = self.text.trim_start_matches('\u{feff}').trim();
            if read == 0 {
                return Ok(None);
            } else if read as u64 == MAX_LINE_BYTES {
                return Err(self.flawed("a line is over 1 MiB"));
            } else if !text.is_empty() {
                return serde_json::from_str(text).map(Some).map_err(|error| {
                    self.flawed(format!(
                        "not a line of an export: {:.200}",
                        error.to_string().escape_debug().to_string()
                    ))
                });
            }
        }
    }

    /// Reads on to the end of the chain.
    fn has_later(&mut self, wanted: i64) -> bool {
        while let Ok(Some(Line::Record { position, .. })) = self.next() {
            if position == wanted {
                return true;
            }
        }
        false
    }

    fn flawed(&self, problem: impl Into<String>) -> VerifyError {
        VerifyError::File { line: self.number, problem: problem.into() }
    }
}
