//! What can be wrong with an export.

use std::io;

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
    /// It was the last when the app next sealed, and none of the keys had signed it.
    #[error(
        "was the chain's head without a signature by any of these keys, so the chain was cut short, rewritten, or written with another key or none"
    )]
    Adopted,
    /// No holder of a key wrote it.
    #[error(
        "was not written by a holder of the key, so it is forged or from an instance without one"
    )]
    Forged,
    /// It cannot follow the earlier records of its request.
    #[error(
        "cannot follow what its request had been through, so the request was changed or put back in the database"
    )]
    Impossible,
    /// An earlier export holds it, and this one has another record in its place or none.
    #[error(
        "is not as the earlier export has it, so the chain was cut short, rolled back or dropped"
    )]
    RolledBack,
    /// An earlier export holds an entry that was not yet sealed, and this one lacks it.
    #[error("is followed in the earlier export by an unsealed entry that has since been deleted")]
    LostUnsealed,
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
        /// From 1. An unsealed entry has the position that it would get.
        position: i64,
        /// What is wrong.
        flaw: Flaw,
        /// The line at which it shows, from 1.
        line: u64,
    },
    /// The file stops before its last line. All that it does hold may be true.
    #[error("the file is cut short at line {line}, so copy or export it again")]
    CutShort {
        /// From 1.
        line: u64,
    },
    /// The file is not an export as it was written.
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
