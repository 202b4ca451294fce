//! Another request that approvers could take for the same call.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::model::{Request, RequestId, Status};

/// A request that looks like a pending one, and has run, was rejected or is still open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Similar {
    /// Its id.
    pub id: RequestId,
    /// Its state.
    pub status: Status,
    /// When it was asked.
    pub created_at: Timestamp,
    /// The id of the person who gave the last approval, or rejected it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resolved_by: Option<String>,
    /// When its call ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub consumed_at: Option<Timestamp>,
}

impl Similar {
    /// `None` if it was cancelled or has expired, so that nothing came of it.
    pub(crate) fn of(request: &Request) -> Option<Self> {
        (request.is_open() || request.is_repeatable()).then(|| Self {
            id: request.id,
            status: request.status,
            created_at: request.created_at,
            resolved_by: request.resolved_by.clone(),
            consumed_at: request.consumed_at,
        })
    }

    /// What became of it, as the end of a sentence: `was rejected by bob`.
    pub fn outcome(&self) -> String {
        match (self.status, self.consumed_at, &self.resolved_by) {
            (_, Some(_), _) => "was approved and has already run".to_owned(),
            (Status::Approved, ..) => "is approved and has not run yet".to_owned(),
            (Status::Pending, ..) => "is also waiting".to_owned(),
            (status, _, Some(by)) => format!("was {status} by {by}"),
            (status, _, None) => format!("was {status}"),
        }
    }

    /// Its position in a list of similar requests. Those that matter most to an approver come
    /// first.
    pub(crate) fn rank(&self) -> u8 {
        match self.status {
            _ if self.consumed_at.is_some() => 0,
            Status::Approved => 1,
            Status::Rejected => 2,
            _ => 3,
        }
    }
}
