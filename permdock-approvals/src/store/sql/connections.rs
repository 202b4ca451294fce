//! The store's own connections.
//!
//! They are not those of the app's pool, which handlers could all be holding while they wait for
//! the store. Nor are they in a second sqlx pool. That would keep the connection of a call that gave
//! up, with its locks, until the database answers, which after a failover it never does.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use sqlx::Pool;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use super::Dialect;
use super::driver::Connection;
use crate::store::Wake;

const MOST_CONNECTIONS: u32 = 10;
/// A connection that answered this recently is not tried before use, which saves a round trip.
const TRUSTED_FOR: Duration = Duration::from_millis(100);
const LONGEST_TRIAL: Duration = Duration::from_secs(1);
const LONGEST_IDLE: Duration = Duration::from_secs(600);
/// Connecting anew now and then follows a changed address, and renews cached plans.
const LONGEST_LIFE: Duration = Duration::from_secs(1_800);

/// Where connections come from.
#[async_trait]
pub(super) trait Source: Send + Sync {
    async fn connect(&self) -> sqlx::Result<Box<dyn Connection>>;

    /// Whether the app has closed its pool, which closes the store too.
    fn is_closed(&self) -> bool;

    fn sharing(&self) -> Sharing;

    /// [`Store::listen`](crate::store::Store::listen).
    async fn listen(&self, _wake: Wake<'_>) {}

    /// Tells the listeners of other processes that this request has its verdict.
    async fn announce(&self, _connection: &mut dyn Connection, _id: &str) -> sqlx::Result<()> {
        Ok(())
    }
}

/// Who else uses what is behind a connection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    /// Nobody, and there may be this many connections.
    Nobody(u32),
    /// A proxy gives each transaction any of its sessions, so nothing outlasts a transaction.
    #[cfg(feature = "postgres")]
    Proxy(u32),
    /// It is lent by the app's pool, and must go back after each use.
    #[cfg(feature = "sqlite")]
    App,
}

pub(super) struct Connections {
    pub(super) source: Box<dyn Source>,
    dialect: &'static Dialect,
    /// Whether each use must be a transaction that brings its own settings.
    pub(super) is_proxied: bool,
    is_lent: bool,
    permits: Semaphore,
    /// The one that was used last is at the end.
    idle: Mutex<Vec<Open>>,
    deadline: Mutex<Option<Duration>>,
}

struct Open {
    connection: Box<dyn Connection>,
    opened: Instant,
    used: Instant,
    /// The deadline that its settings were made for, once it has any.
    set_for: Option<Option<Duration>>,
}

/// A connection in use. Unless it is released, it is closed, which ends its transaction.
pub(super) struct Session<'a> {
    open: Open,
    owner: &'a Connections,
    _permit: SemaphorePermit<'a>,
}

impl Connections {
    pub(super) fn new(source: impl Source + 'static, dialect: &'static Dialect) -> Self {
        let (size, is_proxied, is_lent) = match source.sharing() {
            Sharing::Nobody(size) => (size, false, false),
            #[cfg(feature = "postgres")]
            Sharing::Proxy(size) => (size, true, false),
            #[cfg(feature = "sqlite")]
            Sharing::App => (1, false, true),
        };
        Self {
            source: Box::new(source),
            dialect,
            is_proxied,
            is_lent,
            permits: Semaphore::new(size.clamp(1, MOST_CONNECTIONS) as usize),
            idle: Mutex::default(),
            deadline: Mutex::default(),
        }
    }

    /// Of the handles on one store, the most patient decides.
    pub(super) fn set_deadline(&self, deadline: Duration) {
        let mut known = locked(&self.deadline);
        *known = known.max(Some(deadline));
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        *locked(&self.deadline)
    }

    pub(super) async fn session(&self) -> sqlx::Result<Session<'_>> {
        let permit = self.permits.acquire().await.or(Err(sqlx::Error::PoolClosed))?;
        if self.source.is_closed() {
            locked(&self.idle).clear();
            return Err(sqlx::Error::PoolClosed);
        }
        let deadline = self.deadline();
        let mut open = match self.working_idle(deadline).await {
            Some(open) => open,
            None => {
                let (connection, now) = (self.source.connect().await?, Instant::now());
                Open { connection, opened: now, used: now, set_for: None }
            }
        };
        if !self.is_proxied && !self.is_lent && open.set_for != Some(deadline) {
            open.connection.script(&(self.dialect.settings)(deadline, false)).await?;
            open.set_for = Some(deadline);
        }
        Ok(Session { open, owner: self, _permit: permit })
    }

    async fn working_idle(&self, deadline: Option<Duration>) -> Option<Open> {
        let mut open = locked(&self.idle).pop()?;
        // A file has no connection to lose.
        if self.dialect.has_one_writer || open.used.elapsed() < TRUSTED_FOR {
            return Some(open);
        }
        let trial = deadline.map_or(LONGEST_TRIAL, |deadline| LONGEST_TRIAL.min(deadline / 3));
        if let Ok(Ok(_)) = timeout(trial, open.connection.script("SELECT 1")).await {
            return Some(open);
        }
        // The others have been idle for longer, and will have met the same fate.
        locked(&self.idle).retain(|other| other.used > open.used);
        None
    }
}

impl Session<'_> {
    pub(super) fn connection(&mut self) -> &mut dyn Connection {
        &mut *self.open.connection
    }

    /// Keeps the connection for another call. It must not be in a transaction.
    pub(super) fn release(self) {
        let (Self { mut open, owner, _permit }, now) = (self, Instant::now());
        if !owner.is_lent && now - open.opened < LONGEST_LIFE {
            open.used = now;
            let mut idle = locked(&owner.idle);
            idle.retain(|other| now - other.used < LONGEST_IDLE);
            idle.push(open);
        }
    }
}

/// A connection like those of `pool`, with its hooks, that does not count against it.
pub(super) async fn beside<DB: sqlx::Database>(
    pool: &Pool<DB>,
    options: <DB::Connection as sqlx::Connection>::Options,
) -> sqlx::Result<DB::Connection> {
    let twin = pool.options().clone().min_connections(0).max_lifetime(None).idle_timeout(None);
    Ok(twin.connect_lazy_with(options).acquire().await?.detach())
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
