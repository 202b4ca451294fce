//! A clock and dependencies that a test can steer.

use std::sync::{Arc, Mutex};

use jiff::{SignedDuration, Timestamp};
use permdock_approvals::store::{
    Charge, Created, Query, Record, Spent, Store, StoreError, async_trait,
};
use permdock_approvals::{BoxError, MemoryStore};

/// Stands at 2030-01-01T00:00:00Z until it is moved.
#[derive(Clone)]
pub struct Clock(Arc<Mutex<Timestamp>>);

impl Default for Clock {
    fn default() -> Self {
        Self(Arc::new(Mutex::new("2030-01-01T00:00:00Z".parse().unwrap())))
    }
}

impl Clock {
    /// Moves on by a duration such as `10m`.
    pub fn advance(&self, by: &str) {
        *self.0.lock().unwrap() += by.parse::<SignedDuration>().unwrap();
    }

    /// For the handle builder's `clock`.
    pub fn reader(&self) -> impl Fn() -> Timestamp + Send + Sync + use<> {
        let clock = self.clone();
        move || *clock.0.lock().unwrap()
    }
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
}

/// The health of one dependency. Clones share it.
#[derive(Clone, Default)]
pub struct Switch(Arc<Mutex<Health>>);

impl Switch {
    pub fn set(&self, health: Health) {
        *self.0.lock().unwrap() = health;
    }

    /// The dependency calls this before it does its work.
    pub async fn pass(&self) -> Result<(), BoxError> {
        let health = *self.0.lock().unwrap();
        match health {
            Health::Up => {}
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

/// A store whose reads and writes fail separately.
#[derive(Clone, Default)]
pub struct FaultyStore<S = MemoryStore> {
    pub inner: S,
    pub reads: Switch,
    pub writes: Switch,
}

#[async_trait]
impl<S: Store> Store for FaultyStore<S> {
    async fn create(&self, record: &Record, cap: u32, now: i64) -> Result<Created, StoreError> {
        self.writes.pass().await.map_err(StoreError::Backend)?;
        self.inner.create(record, cap, now).await
    }

    async fn get(&self, id: &str) -> Result<Option<Record>, StoreError> {
        self.reads.pass().await.map_err(StoreError::Backend)?;
        self.inner.get(id).await
    }

    async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError> {
        self.reads.pass().await.map_err(StoreError::Backend)?;
        self.inner.latest(token).await
    }

    async fn update(&self, record: &Record) -> Result<bool, StoreError> {
        self.writes.pass().await.map_err(StoreError::Backend)?;
        self.inner.update(record).await
    }

    async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError> {
        self.reads.pass().await.map_err(StoreError::Backend)?;
        self.inner.usage(counter, resets_at).await
    }

    async fn spend(&self, charge: &Charge, consumed: Option<&Record>) -> Result<Spent, StoreError> {
        self.writes.pass().await.map_err(StoreError::Backend)?;
        self.inner.spend(charge, consumed).await
    }

    async fn list(&self, query: Query<'_>) -> Result<Vec<Record>, StoreError> {
        self.reads.pass().await.map_err(StoreError::Backend)?;
        self.inner.list(query).await
    }
}
