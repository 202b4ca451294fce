//! Postgres stops or freezes while calls are in the middle of their statements.

use std::time::{Duration, Instant};

use payouts::Db;
use permdock_approvals::store::{Charge, Store, Write};
use permdock_approvals::{Happening, PostgresStore};
use permdock_tests::{Ask, Call, Framework, Server, run_case};
use sqlx::postgres::PgPoolOptions;
use sqlx::{Connection, Executor, PgConnection};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::app::{Chain, paid, refund, serve};
use crate::cluster::Cluster;

const POLL: Duration = Duration::from_millis(10);
const BLOCKED: &str = "(wait_event_type = 'Lock' OR wait_event = 'PgSleep')";
/// Halts each write to a request while another session holds the advisory lock 7.
const HALT_WRITES: &str = "
    CREATE FUNCTION halt() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        WHILE NOT pg_try_advisory_xact_lock_shared(7) LOOP PERFORM pg_sleep(0.01); END LOOP;
        RETURN new;
    END $$;
    CREATE TRIGGER halt AFTER INSERT OR UPDATE ON permdock_requests FOR EACH ROW
        WHEN (new.document NOT LIKE '%axum-consumed%') EXECUTE FUNCTION halt()";
const IN_TRANSACTION: &str = "xact_start IS NOT NULL";

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Stop,
    Freeze,
}

#[test]
#[ignore = "needs PERMDOCK_POSTGRES_BIN"]
fn a_stop_fails_the_calls_and_each_later_runs_once() {
    run_case(survives(Fault::Stop));
}

#[test]
#[ignore = "needs PERMDOCK_POSTGRES_BIN"]
fn a_freeze_fails_the_calls_and_each_later_runs_once() {
    run_case(survives(Fault::Freeze));
}

struct Instance {
    name: &'static str,
    server: Server,
    approved: Ask,
    pending: Ask,
}

impl Instance {
    /// With the default deadline, since that is what an app's callers would wait for.
    async fn start(framework: Framework, url: &str) -> Self {
        let (db, builder) = Db::open(url).await.unwrap();
        let (name, server) = (framework.name(), serve(framework, db, builder.build().unwrap()));
        let approved =
            server.approved(refund(&server, &format!("{name}-approved")), &["bob"]).await;
        let pending = refund(&server, &format!("{name}-pending")).await.ask();
        Self { name, server, approved, pending }
    }

    fn refund(&self, state: &str) -> Call {
        refund(&self.server, &format!("{}-{state}", self.name))
    }

    /// Sends one call of each kind, and expects 503 of each.
    fn fail(&self, when: &'static str, failing: &mut JoinSet<String>) {
        for (kind, call) in [
            ("consume", self.refund("approved").resuming(&self.approved)),
            ("ask", self.refund("new")),
            ("approve", self.server.approve(&self.pending).by("bob")),
            ("load a row", self.server.get("/payouts/1").by("alice")),
        ] {
            let (name, sent) = (self.name, Instant::now());
            failing.spawn(async move {
                call.await.expect(503);
                format!("{name}, {kind}, {when}: 503 after {:.2?}", sent.elapsed())
            });
        }
    }

    async fn recover(&self) {
        let server = &self.server;
        // A 503 does not say whether the store's own commit got through.
        if server.request(&self.pending).by("alice").await.expect(200).json["status"] == "pending" {
            server.approve(&self.pending).by("bob").await.expect(200);
        }
        let new = server.approved(self.refund("new"), &["bob"]).await;
        for (state, ask) in
            [("approved", &self.approved), ("pending", &self.pending), ("new", &new)]
        {
            self.refund(state).resuming(ask).await.expect(201);
            self.refund(state).resuming(ask).await.not_resumed("approval-consumed");
        }
        server.get("/payouts/1").by("alice").await.expect(404);
    }
}

/// Waits until exactly this many other sessions are in that state.
async fn until(url: &str, sessions: i64, state: &str) {
    let mut connection = PgConnection::connect(url).await.unwrap();
    let sql = format!(
        "SELECT COUNT(*) FROM pg_stat_activity
         WHERE backend_type = 'client backend' AND pid <> pg_backend_pid() AND {state}"
    );
    let count = || sqlx::query_scalar::<_, i64>(sqlx::AssertSqlSafe(sql.as_str()));
    while count().fetch_one(&mut connection).await.unwrap() != sessions {
        sleep(POLL).await;
    }
}

async fn survives(fault: Fault) {
    let cluster = Cluster::create();
    cluster.start();
    let url = cluster.url();
    let instances = [
        Instance::start(Framework::Axum, &url).await,
        Instance::start(Framework::Actix, &url).await,
    ];
    let first = &instances[0];
    let consumed = first.server.approved(first.refund("consumed"), &["bob"]).await;

    // One handler has consumed and waits to write its refund. Each other write halts partway, and
    // Postgres shows when all have got that far.
    let mut gate = PgConnection::connect(&url).await.unwrap();
    gate.execute(HALT_WRITES).await.unwrap();
    gate.execute("BEGIN; LOCK TABLE refunds, payouts; SELECT pg_advisory_xact_lock(7)")
        .await
        .unwrap();
    let paying = tokio::spawn(first.refund("consumed").resuming(&consumed).into_future());
    until(&url, 1, BLOCKED).await;
    let mut failing = JoinSet::new();
    instances.iter().for_each(|instance| instance.fail("in flight", &mut failing));
    until(&url, 1 + failing.len() as i64, BLOCKED).await;

    match fault {
        Fault::Stop => cluster.stop(),
        Fault::Freeze => cluster.freeze(),
    }
    drop(gate);
    for instance in &instances {
        instance.fail("sent afterwards", &mut failing);
        instance.server.get("/health").await.expect(200);
    }
    println!("{}", failing.join_all().await.join("\n"));
    for instance in &instances {
        instance.server.get("/health").await.expect(200);
    }

    let again = || first.refund("consumed").resuming(&consumed);
    if fault == Fault::Stop {
        paying.await.unwrap().expect(503);
        cluster.start();
        assert_eq!(paid(&url).await, [""; 0]);
        again().await.expect(201);
    } else {
        // The deadline does not reach a handler's own statement, which waits and then commits.
        cluster.thaw();
        paying.await.unwrap().expect(201);
    }
    again().await.not_resumed("approval-consumed");
    until(&url, 0, IN_TRANSACTION).await;
    assert_eq!(paid(&url).await, ["axum-consumed"]);

    for instance in &instances {
        instance.recover().await;
    }
    let mut paid = paid(&url).await;
    assert_eq!(paid.len(), 7);
    paid.dedup();
    assert_eq!(paid.len(), 7);
    let chain = Chain::verified(&PostgresStore::open(&url).await.unwrap()).await;
    assert_eq!(chain.requests(Happening::Asked).len(), 7);
    for kind in [Happening::Signed, Happening::Approved, Happening::Resumed] {
        assert_eq!(chain.requests(kind), chain.requests(Happening::Asked), "{kind:?}");
    }
}

/// Or the app's next statements on that connection would be acknowledged and never committed.
#[test]
#[ignore = "needs PERMDOCK_POSTGRES_BIN"]
fn a_write_given_up_as_it_begins_leaves_no_transaction_in_the_apps_pool() {
    run_case(async {
        let cluster = Cluster::create();
        cluster.start();
        let url = cluster.url();
        // Without the pool's ping, the first thing to go unanswered is the write's own beginning.
        let pool = PgPoolOptions::new().max_connections(1).test_before_acquire(false);
        let pool = pool.connect(&url).await.unwrap();
        let store = PostgresStore::new(pool.clone()).await.unwrap();
        pool.execute(r#"CREATE TABLE refunds ("to" TEXT)"#).await.unwrap();
        while pool.num_idle() == 0 {
            sleep(POLL).await;
        }

        cluster.freeze();
        let charge = Charge { counter: "calls".to_owned(), calls: 1, resets_at: 1, cap: None };
        let write =
            store.write(Write { charges: std::slice::from_ref(&charge), ..Write::default() });
        timeout(POLL * 10, write).await.unwrap_err();
        cluster.thaw();

        pool.execute("INSERT INTO refunds VALUES ('ann')").await.unwrap();
        assert_eq!(paid(&url).await, ["ann"]);
    });
}
