//! A handle whose clock, relations and tenants' rules the test steers, and results as text.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use permdock_approvals::store::Store;
use permdock_approvals::{
    ApprovalRuleSource, BoxError, Builder, Clearance, MemoryStore, Paging, PermDock, Refusal,
    Request, RequestError, RequestId, SqliteStore, async_trait,
};
use permdock_core::ApprovalRule;
use permdock_tests::{Clock, FaultyRelations, Switch};
use tempfile::TempDir;

use crate::workflow::policy::{All, Subject, alice, books};

#[derive(Clone, Default)]
pub struct Rules {
    by_tenant: Arc<Mutex<HashMap<String, Vec<ApprovalRule>>>>,
    pub health: Switch,
}

impl Rules {
    pub fn set(&self, tenant: &str, rules: impl Into<Vec<ApprovalRule>>) {
        self.by_tenant.lock().unwrap().insert(tenant.to_owned(), rules.into());
    }
}

#[async_trait]
impl ApprovalRuleSource for Rules {
    async fn rules(&self, tenant: Option<&str>, _: &str) -> Result<Vec<ApprovalRule>, BoxError> {
        self.health.pass().await?;
        Ok(self.by_tenant.lock().unwrap().get(tenant.unwrap()).cloned().unwrap_or_default())
    }
}

pub struct World {
    permdock: PermDock<All>,
    /// Another handle on the same store, with no relation source and no auditors.
    pub builder: Box<dyn Fn() -> Builder<All>>,
    pub clock: Clock,
    pub relations: FaultyRelations,
    pub rules: Rules,
    _folder: Option<TempDir>,
}

impl World {
    pub fn in_memory() -> Self {
        Self::new(MemoryStore::new(), None)
    }

    pub async fn on_sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        let url = format!("sqlite://{}", folder.path().join("approvals.db").display());
        Self::new(SqliteStore::open(&url).await.unwrap(), Some(folder))
    }

    fn new(store: impl Store + Clone, folder: Option<TempDir>) -> Self {
        let (clock, rules) = (Clock::default(), Rules::default());
        let (time, source) = (clock.clone(), rules.clone());
        let builder = Box::new(move || {
            PermDock::builder()
                .store(store.clone())
                .deadline(Duration::from_secs(60))
                .clock(time.reader())
                .approval_rules(source.clone())
        });
        let relations = FaultyRelations::default();
        let permdock =
            builder().relations(relations.clone()).auditors(books::Audit).build().unwrap();
        Self { permdock, builder, clock, relations, rules, _folder: folder }
    }

    pub async fn sign(&self, approver: &Subject, request: &Request) -> String {
        answer(self.approve(approver, request.id, None).await)
    }

    /// One of Alice's requests, as it is now.
    pub async fn reread(&self, request: &Request) -> Request {
        self.request(&alice(), request.id).await.unwrap()
    }

    pub async fn inbox(&self, approver: &Subject) -> Vec<RequestId> {
        ids(&self.pending(approver, Paging::default()).await.unwrap().items)
    }
}

impl Deref for World {
    type Target = PermDock<All>;

    fn deref(&self) -> &PermDock<All> {
        &self.permdock
    }
}

pub fn ids(requests: &[Request]) -> Vec<RequestId> {
    requests.iter().map(|request| request.id).collect()
}

#[track_caller]
pub fn asked(result: Result<Clearance, Refusal>) -> Request {
    match result {
        Err(Refusal::ApprovalRequired(request)) => *request,
        other => panic!("expected a request: {other:?}"),
    }
}

pub fn outcome(result: Result<Clearance, Refusal>) -> String {
    match result {
        Ok(_) => "runs".to_owned(),
        Err(Refusal::Denied(denied)) => denied.denials[0].to_string(),
        Err(Refusal::ApprovalRequired(request)) => format!("needs {}", request.approvers),
        Err(Refusal::TooManyPending) => "too many".to_owned(),
        Err(Refusal::Unavailable(_)) => "unavailable".to_owned(),
        Err(other) => panic!("{other:?}"),
    }
}

pub fn answer(result: Result<Request, RequestError>) -> String {
    match result {
        Ok(request) => request.status.to_string(),
        Err(RequestError::Ineligible(reason)) => format!("{reason:?}"),
        Err(RequestError::Ended(status)) => format!("already {status}"),
        Err(RequestError::WrongState(state)) => format!("not when {state}"),
        Err(RequestError::Invalid { name, .. }) => format!("invalid {name}"),
        Err(RequestError::Unavailable(_)) => "unavailable".to_owned(),
        Err(other) => format!("{other:?}"),
    }
}
