//! A webhook's receiver that outlives the servers which post to it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use payouts::All;
use permdock_approvals::{Builder, Webhook};
use permdock_tests::Server;
use permdock_tests::stores::key;
use serde_json::Value;

use crate::app::PATIENCE;

const SECRET: &str = "whsec_dGhpcyBzZWNyZXQgaXMgZm9yIHRlc3RzIG9ubHkhISE=";

/// Signs with key `A`, and posts to `webhook`.
pub fn audited(builder: Builder<All>, webhook: &str) -> Builder<All> {
    builder
        .deadline(PATIENCE)
        .signing_key(key('A'))
        .notifier(Webhook::new(webhook, SECRET).unwrap())
}

pub struct Receiver {
    pub server: Server,
    events: Arc<Mutex<Vec<Value>>>,
}

impl Receiver {
    pub fn start() -> Self {
        let events = Arc::<Mutex<Vec<Value>>>::default();
        let kept = Arc::clone(&events);
        let receive = async move |axum::Json(event)| kept.lock().unwrap().push(event);
        Self { server: Server::axum(axum::Router::new().fallback(receive)), events }
    }

    /// The types of each request's events in the order of their first arrival, and how many
    /// deliveries were repeats.
    pub fn stories(&self) -> (HashMap<Value, Vec<Value>>, usize) {
        let events = self.events.lock().unwrap();
        let (mut stories, mut seen) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for event in events.iter() {
            match seen.insert(&event["id"], event) {
                Some(first) => assert_eq!(first, event),
                None => stories
                    .entry(event["data"]["id"].clone())
                    .or_default()
                    .push(event["type"].clone()),
            }
        }
        (stories, events.len() - seen.len())
    }
}
