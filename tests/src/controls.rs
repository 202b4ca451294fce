//! Dependencies that a test can steer.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use permdock_approvals::relations::{Holder, Lookup, MemoryRelations, RelationSource};
use permdock_approvals::store::{
    Query, Record, Store, StoreError, Wake, Write, Written, async_trait,
};
use permdock_approvals::testing::Clock;
use permdock_approvals::{BoxError, MemoryStore};
use permdock_core::Identity;
use tokio::sync::watch;

/// The time that many seconds from the clock's.
pub fn after(clock: &Clock, seconds: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(clock.now().as_second().unsigned_abs() + seconds)
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Health {
    #[default]
    Up,
    /// Lets everything else on its task be polled many times before it answers.
    Slow,
    /// Fails with this message.
    Down(&'static str),
    Hanging,
    /// Waits until it is set to something else.
    Held,
}

/// The health of one dependency. Clones share it.
#[derive(Clone, Default)]
pub struct Switch {
    health: watch::Sender<Health>,
    /// How many calls have come since the health was set.
    arrivals: watch::Sender<usize>,
}

impl Switch {
    pub fn set(&self, health: Health) {
        self.arrivals.send_replace(0);
        self.health.send_replace(health);
    }

    /// Returns once a call has reached a switch that is [`Health::Held`].
    pub async fn is_holding(&self) {
        self.arrivals.subscribe().wait_for(|&arrivals| arrivals > 0).await.unwrap();
    }

    /// The dependency calls this before it does its work.
    pub async fn pass(&self) -> Result<(), BoxError> {
        self.arrivals.send_modify(|arrivals| *arrivals += 1);
        let is_released = |health: &Health| !matches!(health, Health::Held);
        let health = *self.health.subscribe().wait_for(is_released).await?;
        match health {
            Health::Up | Health::Held => {}
            Health::Slow => {
                for _ in 0..100 {
                    tokio::task::yield_now().await;
                }
            }
            Health::Down(message) => return Err(message.into()),
            Health::Hanging => std::future::pending().await,
        }
        Ok(())
    }
}

/// A relation source that can fail.
#[derive(Clone, Default)]
pub struct FaultyRelations {
    pub inner: MemoryRelations,
    pub health: Switch,
}

#[async_trait]
impl RelationSource for FaultyRelations {
    async fn holders(
        &self,
        principal: &Identity,
        lookups: &[Lookup],
    ) -> Result<Vec<Vec<Holder>>, BoxError> {
        self.health.pass().await?;
        self.inner.holders(principal, lookups).await
    }

    fn answers_field(&self, resource: &str, name: &str) -> bool {
        self.inner.answers_field(resource, name)
    }
}

/// A store whose reads and writes fail separately.
#[derive(Clone, Default)]
pub struct FaultyStore<S = MemoryStore> {
    pub inner: S,
    pub reads: Switch,
    pub writes: Switch,
}

impl<S: Store> FaultyStore<S> {
    async fn reading(&self) -> Result<&S, StoreError> {
        self.reads.pass().await.map(|()| &self.inner).map_err(StoreError::Backend)
    }

    async fn writing(&self) -> Result<&S, StoreError> {
        self.writes.pass().await.map(|()| &self.inner).map_err(StoreError::Backend)
    }
}

crate::store_over_inner! {
    FaultyStore<S>,

    async fn write(&self, write: Write<'_>) -> Result<Written, StoreError> {
        self.writing().await?.write(write).await
    }

    async fn listen(&self, wake: Wake<'_>) {
        self.inner.listen(wake).await;
    }

    async fn get(&self, id: &str) -> Result<Option<Record>, StoreError> {
        self.reading().await?.get(id).await
    }

    async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError> {
        self.reading().await?.latest(token).await
    }

    async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError> {
        self.reading().await?.usage(counter, resets_at).await
    }

    async fn list(&self, query: Query<'_>) -> Result<Vec<Record>, StoreError> {
        self.reading().await?.list(query).await
    }
}
