//! The approver routes.

use std::thread;
use std::time::{Duration, Instant};

use permdock_approvals::{Request, RequestId, Status};
use serde::{Deserialize, Deserializer, de};
use serde_json::json;
use serde_json::value::RawValue;

use super::client::Client;
use super::error::CallError;
use crate::args::List;
use crate::escape::inert;

/// Shorter than the idle timeout of most proxies.
const LONGEST_HOLD: Duration = Duration::from_secs(25);
/// The least time between two polls, for a server that is down or does not hold.
const PACE: Duration = Duration::from_millis(500);

/// A request, and the server's own JSON for it.
pub(crate) struct Fetched {
    pub(crate) request: Request,
    pub(crate) json: Box<RawValue>,
}

impl<'de> Deserialize<'de> for Fetched {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let request = serde_json::from_str(json.get()).map_err(de::Error::custom)?;
        Ok(Self { request, json })
    }
}

#[derive(Deserialize)]
pub(crate) struct Page {
    pub(crate) items: Vec<Fetched>,
    pub(crate) next: Option<RequestId>,
}

impl Client {
    pub(crate) fn page(&self, list: &List, cursor: Option<RequestId>) -> Result<Page, CallError> {
        let route = if list.mine { "mine" } else { "pending" };
        let order = if list.newest { "newest" } else { "oldest" };
        let cursor = cursor.map(|cursor| format!("&cursor={cursor}")).unwrap_or_default();
        let path = format!("/approvals/{route}?limit={}&order={order}{cursor}", list.limit);
        self.get(&path, Duration::ZERO)
    }

    pub(crate) fn request(&self, id: RequestId) -> Result<Fetched, CallError> {
        self.get(&format!("/approvals/{id}"), Duration::ZERO)
    }

    pub(crate) fn approve(&self, id: RequestId, note: Option<&str>) -> Result<Fetched, CallError> {
        self.post(&format!("/approvals/{id}/approve"), &json!({ "note": note }), None, 200)
    }

    pub(crate) fn reject(&self, id: RequestId, note: Option<&str>) -> Result<Fetched, CallError> {
        self.post(&format!("/approvals/{id}/reject"), &json!({ "note": note }), None, 200)
    }

    pub(crate) fn cancel(&self, id: RequestId) -> Result<Fetched, CallError> {
        self.post(&format!("/approvals/{id}/cancel"), &json!({}), None, 200)
    }

    pub(super) fn repeat(&self, id: RequestId) -> Result<Fetched, CallError> {
        self.post(&format!("/approvals/{id}/repeat"), &json!({}), None, 201)
    }

    /// The request once it is answered, or as it stands when the time is up.
    ///
    /// It sits out an outage, such as a restart, and reports one only if it lasts to the end.
    pub(crate) fn wait(&self, id: RequestId, until: Instant) -> Result<Fetched, CallError> {
        loop {
            let began = Instant::now();
            // The server holds for whole seconds, so this rounds to the nearest.
            let seconds =
                (until.saturating_duration_since(began) + PACE).min(LONGEST_HOLD).as_secs();
            let latest = match seconds {
                0 => return self.request(id),
                _ => self.get::<Fetched>(
                    &format!("/approvals/{id}?wait={seconds}"),
                    Duration::from_secs(seconds),
                ),
            };
            let is_settled = match &latest {
                Ok(fetched) => fetched.request.status != Status::Pending,
                Err(error) => !matches!(error, CallError::Unavailable(_)),
            };
            if is_settled || Instant::now() >= until {
                return latest;
            }
            thread::sleep(PACE.saturating_sub(began.elapsed()));
        }
    }
}

/// Says how a request ended, such as `request … was rejected by bob: not today`.
pub(crate) fn ending(request: &Request) -> String {
    let Request { id, status, note, .. } = request;
    let verb = if *status == Status::Expired { "has" } else { "was" };
    let mut text = format!("request {id} {verb} {status}");
    // An approval that expired unused still names its approver.
    if *status != Status::Expired {
        text.extend(request.resolver().map(|by| format!(" by {}", inert(&by))));
        text.extend(note.as_deref().map(|note| format!(": {}", inert(note))));
    }
    text
}
