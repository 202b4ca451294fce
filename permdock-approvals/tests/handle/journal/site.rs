//! One database, on which a test starts as many instances as it likes.

use std::sync::{Arc, Mutex};

use permdock_approvals::store::Store;
use permdock_approvals::{
    ApprovalEvent, BoxError, Builder, Happening, MemoryStore, Notifier, PermDock, Request,
    SqliteStore, async_trait,
};
use permdock_tests::Clock;
use permdock_tests::database::{PostgresDatabase, SqliteFile};
use sqlx::{AssertSqlSafe, Connection, Executor, SqliteConnection};

use crate::stores::bank::{All, Bank, PATIENCE, asked, money, teller};

pub struct Site {
    pub clock: Clock,
    backend: Backend,
}

enum Backend {
    Memory(MemoryStore),
    Sqlite(SqliteFile),
    Postgres(PostgresDatabase),
}

impl Site {
    pub fn in_memory() -> Self {
        Self { clock: Clock::default(), backend: Backend::Memory(MemoryStore::new()) }
    }

    pub async fn on_sqlite() -> Self {
        Self { clock: Clock::default(), backend: Backend::Sqlite(SqliteFile::create().await) }
    }

    pub async fn on_postgres() -> Self {
        Self {
            clock: Clock::default(),
            backend: Backend::Postgres(PostgresDatabase::create().await),
        }
    }

    pub async fn instance(&self) -> Builder<All> {
        let builder = PermDock::builder().deadline(PATIENCE).clock(self.clock.reader());
        match &self.backend {
            Backend::Memory(store) => builder.store(store.clone()),
            Backend::Sqlite(file) => builder.store(SqliteStore::open(&file.url).await.unwrap()),
            Backend::Postgres(database) => builder.store(database.store().await),
        }
    }

    pub async fn store(&self) -> Box<dyn Store> {
        match &self.backend {
            Backend::Memory(store) => Box::new(store.clone()),
            Backend::Sqlite(file) => Box::new(SqliteStore::open(&file.url).await.unwrap()),
            Backend::Postgres(database) => Box::new(database.store().await),
        }
    }

    /// A connection to a SQLite site, as anyone who can write to the file has.
    pub async fn connection(&self) -> SqliteConnection {
        let Backend::Sqlite(file) = &self.backend else { panic!("this needs SQLite") };
        SqliteConnection::connect(&file.url).await.unwrap()
    }

    pub async fn execute(&self, sql: impl Into<String>) {
        let sql = AssertSqlSafe(sql.into());
        match &self.backend {
            Backend::Postgres(database) => _ = database.pool().await.execute(sql).await.unwrap(),
            _ => _ = self.connection().await.execute(sql).await.unwrap(),
        }
    }
}

pub async fn ask(bank: &Bank, amount: u64) -> Request {
    asked(bank.enforce(&teller(), money::Send, &amount).await)
}

type Refuses = dyn Fn(&ApprovalEvent) -> Option<BoxError> + Send + Sync;

/// A notifier that keeps each event that it is offered. Clones share them.
#[derive(Clone)]
pub struct Inbox {
    offered: Arc<Mutex<Vec<ApprovalEvent>>>,
    refuses: Arc<Refuses>,
}

impl Inbox {
    pub fn new() -> Self {
        Self::refusing(|_| None)
    }

    pub fn refusing(
        refuses: impl Fn(&ApprovalEvent) -> Option<BoxError> + Send + Sync + 'static,
    ) -> Self {
        Self { offered: Arc::default(), refuses: Arc::new(refuses) }
    }

    pub fn of(&self, request: &Request) -> Vec<ApprovalEvent> {
        let offered = self.offered.lock().unwrap();
        offered.iter().filter(|event| event.request.id == request.id).cloned().collect()
    }

    pub fn story(&self, request: &Request) -> Vec<Happening> {
        self.of(request).iter().map(|event| event.kind).collect()
    }
}

#[async_trait]
impl Notifier for Inbox {
    async fn notify(&self, event: &ApprovalEvent) -> Result<(), BoxError> {
        self.offered.lock().unwrap().push(event.clone());
        (self.refuses)(event).map_or(Ok(()), Err)
    }
}
