//! A request as a store keeps it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::model::{Bookkeeping, FORMAT, Request, Status, is_withheld};
use crate::error::BoxError;
use crate::store::{REVOKED, Record};

#[derive(Serialize, Deserialize)]
struct Document<R, B> {
    request: R,
    bookkeeping: B,
}

impl Request {
    pub(crate) fn to_record(&self) -> Result<Record, BoxError> {
        if self.preview || is_withheld(&self.token) {
            return Err("a partial copy of a request must not replace the whole".into());
        }
        Ok(Record {
            id: self.id.to_string(),
            token: self.token.to_string(),
            generation: self.bookkeeping.generation,
            revision: self.bookkeeping.revision,
            tenant: self.bookkeeping.tenant.clone(),
            requester: super::person::key(&self.subject.principal),
            row: self.index_key(),
            status: self.state().as_str().to_owned(),
            due_at: self.due_at().map(|due| due.as_millisecond()),
            expires_at: self.expires_at.as_millisecond(),
            ended_at: self.erasable_since().map(|ended| ended.as_millisecond()),
            document: self.to_document()?,
        })
    }

    pub(crate) fn to_document(&self) -> serde_json::Result<String> {
        serde_json::to_string(&Document { request: self, bookkeeping: &self.bookkeeping })
    }

    pub(crate) fn from_document(document: &str) -> serde_json::Result<Self> {
        let Document::<Self, Bookkeeping> { mut request, bookkeeping } =
            serde_json::from_str(document)?;
        // The tenant is taken from the bookkeeping: every stored format has it there, and that copy
        // is checked against the record's columns.
        request.tenant.clone_from(&bookkeeping.tenant);
        request.bookkeeping = bookkeeping;
        if request.bookkeeping.likeness.is_none() {
            request.mark_first_release();
        }
        Ok(request)
    }

    /// Refuses a record that this version did not write whole, so that damage never grants.
    pub(crate) fn from_record(record: &Record) -> Result<Self, BoxError> {
        let damaged = |cause: &dyn std::fmt::Display| {
            format!("request {:?} is unreadable: {cause}", record.id)
        };
        let mut request = Self::from_document(&record.document).map_err(|error| damaged(&error))?;
        if let Some(flaw) = request.flaw(record) {
            return Err(damaged(&flaw).into());
        }
        if record.status == REVOKED {
            request.status = Status::Cancelled;
            request.resolve(
                None,
                Some("Every open request was cancelled.".into()),
                request.created_at,
            );
            (request.bookkeeping.revision, request.bookkeeping.lapsed) = (record.revision, true);
        }
        Ok(request)
    }

    fn flaw(&self, record: &Record) -> Option<&'static str> {
        let stages = &self.approvers.stages;
        let eligible = &self.bookkeeping.eligible;
        let is_revoked = record.status == REVOKED && self.is_open();
        let matches_columns = record.id == self.id.to_string()
            && record.token == self.token.to_string()
            && record.generation == self.bookkeeping.generation
            && record.revision == self.bookkeeping.revision.saturating_add(is_revoked.into())
            && record.tenant == self.bookkeeping.tenant
            && record.requester == super::person::key(&self.subject.principal)
            && (is_revoked || record.status == self.state().as_str())
            && record.expires_at == self.expires_at.as_millisecond();
        if self.v != FORMAT {
            Some("a newer version of PermDock wrote it")
        } else if !matches_columns {
            Some("its document disagrees with its columns")
        } else if stages.is_empty()
            || stages.iter().any(|stage| stage.quorum == 0 || stage.by.is_empty())
        {
            Some("it needs no approver")
        } else if eligible.len() != self.approvals.len()
            || eligible.iter().flatten().any(|&stage| stage >= stages.len())
        {
            Some("its signatures do not fit its stages")
        } else if !self.has_distinct_signers() {
            Some("someone signed it twice, or signed their own request")
        } else if self.status == Status::Approved && !self.has_its_signatures() {
            Some("it is approved without its quorum")
        } else {
            None
        }
    }

    fn has_its_signatures(&self) -> bool {
        self.seating().is_complete() || self.vouched.is_some() && !self.approvals.is_empty()
    }

    fn has_distinct_signers(&self) -> bool {
        let principal = &self.subject.principal;
        let barred = self.approvers.distinct.then_some((&principal.id, &principal.issuer));
        let mut seen: HashSet<_> = barred.into_iter().collect();
        self.approvals.iter().all(|signature| {
            !self.approvers.except.contains(&signature.by)
                && seen.insert((&signature.by, &signature.issuer))
        })
    }
}
