//! Callers that ask, answer and resume, and repeat a call whose answer they never got.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use reqwest::Client;
use serde_json::Value;
use tokio::sync::watch;

use crate::app::{PATIENCE, refund_body};

/// What the callers share with the test that kills their server.
pub struct Load {
    client: Client,
    /// `None` between two servers.
    pub origin: watch::Sender<Option<String>>,
    pub answered: watch::Sender<usize>,
    pub cut_off: AtomicUsize,
    pub unavailable: AtomicUsize,
    pub is_ending: AtomicBool,
}

/// One refund, as its caller saw it.
pub struct Story {
    pub to: String,
    pub id: String,
    pub is_approved: bool,
    /// Whether the verdict got a 200, rather than a 409 on being repeated.
    pub is_acknowledged: bool,
    /// Whether a resume got a 201. If not, the kill fell between the commit and the answer.
    pub saw_payment: bool,
}

struct Reply {
    status: u16,
    json: Value,
    /// An earlier attempt may have taken effect.
    is_repeat: bool,
}

impl Load {
    pub fn new() -> Self {
        Self {
            client: Client::builder().no_proxy().timeout(PATIENCE).build().unwrap(),
            origin: watch::Sender::new(None),
            answered: watch::Sender::new(0),
            cut_off: AtomicUsize::new(0),
            unavailable: AtomicUsize::new(0),
            is_ending: AtomicBool::new(false),
        }
    }

    /// Takes one refund after another to its end.
    pub async fn run(&self, caller: usize, mut random: fastrand::Rng) -> Vec<Story> {
        let mut stories = Vec::new();
        while !self.is_ending.load(Relaxed) {
            let to = format!("customer-{caller}-{}", stories.len());
            stories.push(self.story(to, random.u8(..5) > 0).await);
        }
        stories
    }

    async fn story(&self, to: String, is_approved: bool) -> Story {
        let body = refund_body(&to);
        let asked = self.post("/refunds", "alice", Some(&body), None).await.json;
        let text = |value: &Value| value.as_str().unwrap_or_else(|| panic!("{asked}")).to_owned();
        let (id, token) = (text(&asked["approval"]["id"]), text(&asked["token"]));

        let verdict = if is_approved { "approve" } else { "reject" };
        let reply = self.post(&format!("/approvals/{id}/{verdict}"), "bob", None, None).await;
        let is_acknowledged = reply.status == 200;
        assert!(is_acknowledged || (reply.is_repeat && reply.status == 409), "{}", reply.json);

        // Two at once and one afterwards, each of which would pay again if it could.
        let resume = || self.post("/refunds", "alice", Some(&body), Some(&token));
        let (first, second) = tokio::join!(resume(), resume());
        let replies = [first, second, resume().await];
        let refusal = if is_approved { "approval-consumed" } else { "approval-rejected" };
        for reply in replies.iter().filter(|reply| reply.status != 201) {
            assert_eq!(reply.json["denials"][0]["detail"], refusal, "{to}: {}", reply.json);
        }
        let payments = replies.iter().filter(|reply| reply.status == 201).count();
        let is_in_doubt = payments == 0 && replies.iter().any(|reply| reply.is_repeat);
        assert!(payments == usize::from(is_approved) || is_in_doubt, "{to}: paid {payments} times");
        Story { to, id, is_approved, is_acknowledged, saw_payment: payments == 1 }
    }

    async fn post(&self, path: &str, by: &str, body: Option<&Value>, token: Option<&str>) -> Reply {
        let (mut origins, mut is_repeat) = (self.origin.subscribe(), false);
        loop {
            let origin = origins.wait_for(Option::is_some).await.unwrap().clone().unwrap();
            let mut call = self.client.post(format!("{origin}{path}")).bearer_auth(by);
            if let Some(body) = body {
                call = call.json(body);
            }
            if let Some(token) = token {
                call = call.header("permdock-approval", token);
            }
            let answer = async {
                let response = call.send().await?;
                reqwest::Result::Ok((response.status().as_u16(), response.bytes().await?))
            };
            match answer.await {
                Ok((503, _)) => _ = self.unavailable.fetch_add(1, Relaxed),
                Ok((status, bytes)) => {
                    self.answered.send_modify(|count| *count += 1);
                    let json = serde_json::from_slice(&bytes).unwrap();
                    return Reply { status, json, is_repeat };
                }
                Err(error) => {
                    assert!(origins.has_changed().unwrap(), "a live server failed: {error:?}");
                    self.cut_off.fetch_add(1, Relaxed);
                }
            }
            is_repeat = true;
        }
    }
}
