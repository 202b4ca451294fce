//! Runs statements, in a transaction where they need one.

use std::time::Duration;

use super::Dialect;
use super::connections::{Connections, Session, Source};
use super::driver::{Rows, Statement};
use super::turns::Turns;
use crate::store::StoreError;

/// How long a statement that met a lock leaves its connection to others, at first and at most.
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(400);

pub(super) struct Database {
    pub(super) dialect: &'static Dialect,
    pub(super) connections: Connections,
    turns: Turns,
    /// Only an export opens a schema that has none.
    pub(super) has_journal: bool,
}

/// Statements that take effect together.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub(super) statements: &'a [Statement<'a>],
    /// Is asked after each statement, with all the rows so far. If not, nothing is changed.
    pub(super) goes_on: &'a (dyn Fn(&Rows) -> bool + Sync),
    /// Names the row that it could have to wait for.
    pub(super) contends_for: &'a str,
    /// Names a lock that it takes before its first statement reads anything.
    pub(super) alone_with: Option<&'a str>,
    /// A request whose waiters are woken after the commit.
    pub(super) announces: Option<&'a str>,
}

impl<'a> Change<'a> {
    pub(super) fn of(contends_for: &'a str, statements: &'a [Statement<'a>]) -> Self {
        Self { statements, goes_on: &|_| true, contends_for, alone_with: None, announces: None }
    }
}

#[derive(Clone, Copy)]
enum Work<'a> {
    Read(Statement<'a>),
    Change(Change<'a>),
}

impl Database {
    pub(super) fn new(source: impl Source + 'static, dialect: &'static Dialect) -> Self {
        let connections = Connections::new(source, dialect);
        Self { dialect, connections, turns: Turns::default(), has_journal: true }
    }

    pub(super) async fn read(&self, statement: Statement<'_>) -> Result<Rows, StoreError> {
        self.run(Work::Read(statement)).await
    }

    /// Even one statement gets a transaction. If its caller gives up while the database is locked
    /// or frozen, it then rolls back instead of taking effect later.
    pub(super) async fn change(&self, change: Change<'_>) -> Result<Rows, StoreError> {
        let lock = if self.dialect.has_one_writer { "" } else { change.contends_for };
        let _turn = self.turns.take(lock).await;
        self.run(Work::Change(change)).await
    }

    /// Waits for a lock in short spells, so that a stalled transaction elsewhere cannot have its
    /// waiters take up every connection. The caller's deadline ends the loop.
    async fn run(&self, work: Work<'_>) -> Result<Rows, StoreError> {
        let mut pause = FIRST_PAUSE;
        loop {
            let mut session = self.connections.session().await?;
            let attempt = match work {
                Work::Read(statement) if !self.connections.is_proxied => {
                    session.connection().rows(statement).await
                }
                Work::Read(statement) => {
                    self.transact(&mut session, Change::of("", &[statement])).await
                }
                Work::Change(change) => self.transact(&mut session, change).await,
            };
            match attempt {
                Err(error) if met_a_lock(&error) => {
                    _ = session.connection().script("ROLLBACK").await?
                }
                attempt => return Ok(attempt.inspect(|_| session.release())?),
            }
            session.release();
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(2 * pause);
        }
    }

    pub(super) async fn begin(
        &self,
        session: &mut Session<'_>,
        alone_with: Option<&str>,
    ) -> sqlx::Result<()> {
        let mut begin = (self.dialect.begin)(alone_with);
        if self.connections.is_proxied {
            begin =
                format!("{begin}; {}", (self.dialect.settings)(self.connections.deadline(), true));
        }
        session.connection().script(&begin).await.map(drop)
    }

    async fn transact(&self, session: &mut Session<'_>, change: Change<'_>) -> sqlx::Result<Rows> {
        self.begin(session, change.alone_with).await?;
        let (connection, mut rows) = (session.connection(), Rows::new());
        for &statement in change.statements {
            rows.extend(connection.rows(statement).await?);
            if !(change.goes_on)(&rows) {
                return connection.script("ROLLBACK").await.map(|_| rows);
            }
        }
        connection.script("COMMIT").await?;
        if let Some(id) = change.announces {
            // The change is made. If this is lost, waiters notice at their next look.
            _ = self.connections.source.announce(connection, id).await;
        }
        Ok(rows)
    }
}

fn met_a_lock(error: &sqlx::Error) -> bool {
    const LOCK_NOT_AVAILABLE: &str = "55P03";
    error.as_database_error().and_then(|error| error.code()).as_deref() == Some(LOCK_NOT_AVAILABLE)
}
