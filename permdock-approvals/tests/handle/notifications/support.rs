//! A policy with a quorum and an escalation, and a notifier that a test can read.

use std::time::Duration;

use permdock_approvals::{
    ApprovalEvent, BoxError, Builder, MemoryStore, Notifier, PermDock, Refusal, Request,
    async_trait,
};
use permdock_core::prelude::*;
use permdock_tests::Clock;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

pub struct User {
    id: &'static str,
    role: Role,
}

define_permissions! {
    principal: User { id: id, roles: role },
    roles: [Developer, Lead, Director],
    deploy { collection: [Start(u32)] },
}

#[policy]
fn deploys() {
    allow(deploy::Start)
        .to(Role::Developer)
        .approval(by(Role::Lead).quorum(2).ttl("10m").escalate("5m", Role::Director));
}

pub fn developer(id: &'static str) -> Subject {
    Subject::new(User { id, role: Role::Developer }).human()
}

pub fn ann() -> Subject {
    developer("ann")
}

pub fn lead(id: &'static str) -> Subject {
    Subject::new(User { id, role: Role::Lead }).human()
}

pub fn builder(clock: &Clock) -> Builder<All> {
    let builder = PermDock::builder().store(MemoryStore::new()).clock(clock.reader());
    builder.deadline(Duration::from_secs(50))
}

pub async fn ask(permdock: &PermDock<All>, build: u32) -> Request {
    match permdock.enforce(&ann(), deploy::Start, &build).await {
        Err(Refusal::ApprovalRequired(request)) => *request,
        other => panic!("expected a request: {other:?}"),
    }
}

pub async fn approve(permdock: &PermDock<All>, request: &Request) {
    for id in ["lee", "lou"] {
        permdock.approve(&lead(id), request.id, None).await.unwrap();
    }
}

/// Makes five events.
pub async fn run(permdock: &PermDock<All>, build: u32) -> Request {
    let request = ask(permdock, build).await;
    approve(permdock, &request).await;
    assert!(permdock.resume(&ann(), deploy::Start, &build, request.token).await.is_ok());
    request
}

#[derive(Clone)]
pub struct Recorder(UnboundedSender<ApprovalEvent>);

pub struct Recording(UnboundedReceiver<ApprovalEvent>);

pub fn recorder() -> (Recorder, Recording) {
    let (sender, receiver) = unbounded_channel();
    (Recorder(sender), Recording(receiver))
}

#[async_trait]
impl Notifier for Recorder {
    async fn notify(&self, event: &ApprovalEvent) -> Result<(), BoxError> {
        Ok(self.0.send(event.clone())?)
    }
}

impl Recording {
    /// Ends once the handles are dropped and their queues are empty, so none is missed.
    pub async fn all(mut self) -> Vec<ApprovalEvent> {
        let mut events = Vec::new();
        while let Some(event) = self.0.recv().await {
            events.push(event);
        }
        events
    }
}
