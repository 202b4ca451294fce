//! A store that is missing, down, silent or wrong never lets a call run.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use permdock_approvals::store::{Query, Record, Store, StoreError, Write, Written};
use permdock_approvals::{
    ConfigError, MemoryStore, Outage, Paging, PermDock, Refusal, RequestError,
};

use crate::requests::policy::*;
use crate::requests::world::{World, answer, approved_refund, asked, outcome, resume_refund};

on_every_store!(
    a_store_that_is_down_is_an_outage_and_spends_nothing,
    a_write_that_fails_is_never_reported_as_done,
    a_record_of_another_call_is_not_spent,
    a_page_after_an_unknown_record_is_empty,
);

enum Fault {
    Down,
    Hangs,
    ReadOnly,
    LosesEveryWrite,
    /// Answers every look-up with the record of this id, as a loose collation might.
    Confuses(String),
    /// Continues every list after a record that has been deleted.
    ForgetsCursor,
}

struct Faulty {
    inner: Arc<dyn Store>,
    fault: Fault,
}

impl Faulty {
    async fn reach(&self, writes: bool) -> Result<&dyn Store, StoreError> {
        match (&self.fault, writes) {
            (Fault::Hangs, _) => std::future::pending().await,
            (Fault::Down, _) | (Fault::ReadOnly, true) => {
                Err(StoreError::Backend("offline".into()))
            }
            _ => Ok(&*self.inner),
        }
    }
}

permdock_tests::store_over_inner! {
    Faulty,

    async fn write(&self, write: Write<'_>) -> Result<Written, StoreError> {
        match self.fault {
            Fault::LosesEveryWrite => Ok(Written::Conflict),
            _ => self.reach(true).await?.write(write).await,
        }
    }

    async fn get(&self, id: &str) -> Result<Option<Record>, StoreError> {
        match &self.fault {
            Fault::Confuses(other) => self.inner.get(other).await,
            _ => self.reach(false).await?.get(id).await,
        }
    }

    async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError> {
        match &self.fault {
            Fault::Confuses(other) => self.inner.get(other).await,
            _ => self.reach(false).await?.latest(token).await,
        }
    }

    async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError> {
        self.reach(false).await?.usage(counter, resets_at).await
    }

    async fn list(&self, mut query: Query<'_>) -> Result<Vec<Record>, StoreError> {
        if let Fault::ForgetsCursor = self.fault {
            query.after = Some("deleted");
        }
        self.reach(false).await?.list(query).await
    }
}

fn with(world: &World, fault: Fault) -> PermDock<All> {
    world.builder().store(Faulty { inner: world.store.clone(), fault }).build().unwrap()
}

async fn a_store_that_is_down_is_an_outage_and_spends_nothing(world: World) {
    let (request, down) = (approved_refund(&world).await, with(&world, Fault::Down));
    assert_eq!(resume_refund(&down, &request).await, "unavailable");
    assert_eq!(answer(down.request(&alice(), request.id).await), "unavailable");
    let page = down.pending(&finance("bob"), Paging::default()).await;
    assert!(matches!(page, Err(RequestError::Unavailable(_))));
    let refusal = down.enforce(&alice(), bill::Pay, &bill()).await.unwrap_err();
    assert_eq!(refusal.source().unwrap().to_string(), "offline");

    let small = Refund { amount: 1, ..REFUND };
    assert_eq!(outcome(down.enforce(&alice(), refund::Create, &small).await), "runs");
    assert_eq!(outcome(down.enforce(&person("x", &[]), refund::Create, &small).await), "no-grant");
    assert_eq!(resume_refund(&world, &request).await, "runs");
}

async fn a_write_that_fails_is_never_reported_as_done(world: World) {
    let (approved, pending) = (approved_refund(&world).await, world.release().await);
    for faulty in [with(&world, Fault::ReadOnly), with(&world, Fault::LosesEveryWrite)] {
        assert_eq!(resume_refund(&faulty, &approved).await, "unavailable");
        assert_eq!(answer(faulty.approve(&finance("bob"), pending.id, None).await), "unavailable");
        assert_eq!(outcome(faulty.enforce(&alice(), bill::Pay, &bill()).await), "unavailable");
    }
    assert_eq!(resume_refund(&world, &approved).await, "runs");
}

async fn a_record_of_another_call_is_not_spent(world: World) {
    let (approved, larger) = (approved_refund(&world).await, Refund { amount: 9_000, ..REFUND });
    let other = asked(world.enforce(&alice(), refund::Create, &larger).await);
    let confused = with(&world, Fault::Confuses(approved.id.to_string()));
    let resumed = confused.resume(&alice(), refund::Create, &larger, other.token).await;
    assert_eq!(outcome(resumed), "unavailable");
    assert_eq!(answer(confused.request(&alice(), other.id).await), "unavailable");
}

async fn a_page_after_an_unknown_record_is_empty(world: World) {
    world.release().await;
    let page = with(&world, Fault::ForgetsCursor).mine(&alice(), Paging::default()).await;
    assert!(page.unwrap().items.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_silent_store_is_given_up_on() {
    let permdock =
        PermDock::new(Faulty { inner: Arc::new(MemoryStore::new()), fault: Fault::Hangs });
    match permdock.enforce(&alice(), bill::Pay, &bill()).await {
        Err(Refusal::Unavailable(Outage::TimedOut { deadline, .. })) => {
            assert_eq!(deadline, Duration::from_secs(5));
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_policy_with_approvals_does_not_start_without_a_store() {
    let error = PermDock::<All>::builder().build().unwrap_err();
    assert_eq!(error, ConfigError::NoStore("bill.release"));
    assert!(error.to_string().contains(".store("));
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let builder = || PermDock::<All>::builder().store(MemoryStore::new());
    for builder in [builder().deadline(Duration::ZERO), builder().max_pending(0)] {
        assert!(matches!(builder.build(), Err(ConfigError::Setting(_))));
    }
}

mod without_approvals {
    use permdock_approvals::PermDock;
    use permdock_core::prelude::*;

    struct User {
        id: u32,
    }

    define_permissions! {
        principal: User { id: id },
        report { collection: [Export] },
    }

    #[policy]
    fn reports() {
        allow(report::Export).to(authenticated());
    }

    #[tokio::test]
    async fn no_store_is_needed() {
        let permdock = PermDock::builder().build().unwrap();
        assert!(permdock.enforce(&Subject::new(User { id: 1 }), report::Export, ()).await.is_ok());
        assert!(permdock.enforce(&Subject::anonymous(), report::Export, ()).await.is_err());
    }
}
