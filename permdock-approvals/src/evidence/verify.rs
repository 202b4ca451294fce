//! Checks an export, in constant memory.

use std::io::{self, BufRead, Read};

use permdock_core::engine::canonical_text;
use serde::Deserialize;

use super::lines::{FORMAT, Line, SEAL_TYPE, Seal, Totals};
use super::verifier::Verifier;
use crate::store::chain::{ADOPTED, HEAD_TYPE, Head, link_hash};

const MAX_LINE_BYTES: u64 = 1024 * 1024;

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
    /// It belongs to another tenant's chain.
    #[error("belongs to another tenant, so it was moved, or a head was edited or removed")]
    Foreign,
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
    /// It was the last when the app next wrote, and none of the keys had signed it.
    #[error(
        "was the chain's head without a signature by any of these keys, so the chain was cut short, rewritten, or written with another key or none"
    )]
    Adopted,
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
    /// This release does not know the export's format, so it says nothing about the evidence.
    #[error("this export has format {0}; upgrade PermDock to read it")]
    UnknownFormat(u32),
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
    let mut lines = Lines { input, number: 0, text: Vec::new() };
    match lines.next() {
        Ok(Some(Line::PermdockEvidence { v: FORMAT })) => {}
        Ok(Some(Line::PermdockEvidence { v })) => return Err(VerifyError::UnknownFormat(v)),
        Err(error @ VerifyError::Input(_)) => return Err(error),
        _ if lines.text.starts_with(b"\xff\xfe") => {
            return Err(lines.flawed("this file is UTF-16; convert it to UTF-8"));
        }
        _ => return Err(lines.flawed("this is not a PermDock evidence export")),
    }
    let (mut totals, mut seal, mut chain) = (Totals::default(), Seal::default(), None::<Chain>);
    let signature = loop {
        let line = match (lines.next(), &chain) {
            (Err(VerifyError::File { .. }), Some(chain)) if chain.length < chain.head.length => {
                let flaw = if lines.is_cut_off() { Flaw::Removed } else { Flaw::Edited };
                return Err(chain.flawed(chain.length + 1, flaw, lines.number));
            }
            (line, _) => line?,
        };
        if let (Some(Line::Record { position, previous, entry, hash }), Some(chain)) =
            (&line, &mut chain)
        {
            chain.extend(*position, previous, entry.get(), hash, keys, &mut lines)?;
            totals.records += 1;
            progress(totals);
            continue;
        }
        chain.take().map_or(Ok(()), |chain| chain.close(keys, lines.number))?;
        match line {
            Some(Line::Head(head)) => {
                seal.add(&head);
                chain = Some(Chain { head, length: 0, hash: String::new() });
            }
            Some(Line::End { chains, records, seal }) if (Totals { chains, records }) == totals => {
                break seal;
            }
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
    match lines.next()? {
        None => Ok(Verified { totals, signed: keys.is_some(), sealed: sealed.is_some() }),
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
        keys: Option<&dyn Verifier>,
        lines: &mut Lines<impl BufRead>,
    ) -> Result<(), VerifyError> {
        #[derive(Deserialize)]
        struct Entry {
            tenant: Option<String>,
            r#type: Option<String>,
            signature: Option<String>,
        }

        let (expected, line) = (self.length + 1, lines.number);
        let is_whole = canonical_text(entry.as_bytes())
            .is_ok_and(|entry| link_hash(position, previous, &entry) == hash);
        let entry = serde_json::from_str::<Entry>(entry).ok();
        let is_ours = entry.as_ref().is_some_and(|entry| entry.tenant == self.head.tenant);
        let adoption = entry.filter(|entry| entry.r#type.as_deref() == Some(ADOPTED));
        let (position, flaw) = if !is_whole {
            (expected, Flaw::Edited)
        } else if !is_ours {
            (expected, Flaw::Foreign)
        } else if position < expected {
            (position, Flaw::Reordered)
        } else if position > expected {
            (expected, if lines.has_later(expected) { Flaw::Reordered } else { Flaw::Removed })
        } else if position > self.head.length {
            (position, Flaw::PastHead)
        } else if previous != self.hash {
            // The previous record matches its own hash but not this link, so it was edited and
            // hashed again.
            (self.length.max(1), Flaw::Edited)
        } else if keys
            .zip(adoption)
            .is_some_and(|(keys, entry)| !self.was_signed(keys, entry.signature.as_deref()))
        {
            (self.length, Flaw::Adopted)
        } else {
            self.length = position;
            hash.clone_into(&mut self.hash);
            return Ok(());
        };
        Err(self.flawed(position, flaw, line))
    }

    /// Whether the chain so far was once a head with this signature.
    fn was_signed(&self, keys: &dyn Verifier, signature: Option<&str>) -> bool {
        let head = Head { length: self.length, hash: self.hash.clone(), ..self.head.clone() };
        keys.trusts(&self.hash)
            || signature.and_then(|jws| keys.claims(jws, HEAD_TYPE)) == Some(head.claims())
    }

    fn close(&self, keys: Option<&dyn Verifier>, line: u64) -> Result<(), VerifyError> {
        let signed = keys
            .map(|keys| self.head.signature.as_ref().and_then(|jws| keys.claims(jws, HEAD_TYPE)));
        // A head whose length was lowered still carries the signature of the longer chain, so the
        // signed length counts too.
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
    text: Vec<u8>,
}

impl<R: BufRead> Lines<R> {
    fn next(&mut self) -> Result<Option<Line>, VerifyError> {
        loop {
            self.text.clear();
            self.number += 1;
            // As bytes, because text that is not UTF-8 is damage and not a failure to read.
            let read =
                self.input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.text)?;
            let text =
                self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text).trim_ascii();
            if read == 0 {
                return Ok(None);
            } else if read as u64 == MAX_LINE_BYTES {
                return Err(self.flawed("a line is over 1 MiB"));
            } else if !text.is_empty() {
                return serde_json::from_slice(text).map(Some).map_err(|error| {
                    self.flawed(format!(
                        "not a line of an export: {:.200}",
                        error.to_string().escape_debug().to_string()
                    ))
                });
            }
        }
    }

    fn is_cut_off(&self) -> bool {
        !self.text.ends_with(b"\n") && (self.text.len() as u64) < MAX_LINE_BYTES
    }

    /// Whether the record at position `wanted` comes later in this chain. It consumes the lines
    /// that it reads.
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
