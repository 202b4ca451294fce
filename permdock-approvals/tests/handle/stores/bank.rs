//! A small policy, and handles that enforce it.

use std::time::Duration;

use permdock_approvals::store::Store;
use permdock_approvals::{Clearance, PermDock, Refusal, Request};
use permdock_core::Reason;
use permdock_core::prelude::*;
use permdock_tests::Clock;
use tokio::task::JoinSet;

pub struct User {
    name: String,
    org: String,
    role: Role,
}

define_permissions! {
    principal: User { id: name, tenant: org, roles: role },
    roles: [Teller, Manager],
    money { collection: [Send(u64), Wire(u64), Count] },
}

#[policy]
fn cash() {
    allow(money::Send).to(Role::Teller).limit(quota(2, "1h")).approval(by(Role::Manager));
    allow(money::Wire).to(Role::Teller).approval(by(Role::Manager).quorum(8));
    allow(money::Count).to(Role::Teller).limit(quota(10, "1h"));
}

pub type Bank = PermDock<All>;

/// So generous that only a hang reaches it.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub fn bank(store: impl Store) -> Bank {
    let builder = PermDock::builder().store(store).deadline(PATIENCE);
    builder.clock(Clock::default().reader()).build().unwrap()
}

pub fn person(name: &str, org: &str, role: Role) -> Subject {
    Subject::new(User { name: name.to_owned(), org: org.to_owned(), role }).human()
}

pub fn teller() -> Subject {
    person("tess", "acme", Role::Teller)
}

pub fn manager(number: usize) -> Subject {
    person(&format!("manager {number}"), "acme", Role::Manager)
}

#[track_caller]
pub fn asked(enforced: Result<Clearance, Refusal>) -> Request {
    match enforced {
        Err(Refusal::ApprovalRequired(request)) => *request,
        other => panic!("expected a request for approval, got {other:?}"),
    }
}

pub fn is_denied(enforced: &Result<Clearance, Refusal>, reason: Reason) -> bool {
    matches!(enforced, Err(Refusal::Denied(denied)) if denied.has(reason))
}

/// An approved request to send this amount.
pub async fn approved(bank: &Bank, amount: u64) -> Request {
    let request = asked(bank.enforce(&teller(), money::Send, &amount).await);
    bank.approve(&manager(0), request.id, None).await.unwrap()
}

/// How many entries of evidence the bank has.
pub async fn evidence(store: &impl Store) -> usize {
    permdock_tests::stores::entries(store).await.len()
}

/// Runs that many tasks, which all start at one moment.
pub async fn together<F>(tasks: usize, task: impl Fn(usize) -> F) -> Vec<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
{
    let start = std::sync::Arc::new(tokio::sync::Barrier::new(tasks));
    let running = (0..tasks).map(|number| {
        let (start, task) = (start.clone(), task(number));
        async move {
            start.wait().await;
            task.await
        }
    });
    tokio::time::timeout(PATIENCE, running.collect::<JoinSet<_>>().join_all()).await.unwrap()
}
