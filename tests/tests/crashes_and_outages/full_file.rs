//! A SQLite file that may not grow.

use payouts::{All, Db, NewRefund, demo};
use permdock_approvals::{Happening, PermDock, Refusal, SqliteStore};
use permdock_tests::{Ask, Framework, on_both};
use sqlx::Executor;
use sqlx::any::AnyPoolOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePool, SqlitePoolOptions};
use tempfile::TempDir;

use crate::app::{Chain, PATIENCE, paid, refund, refund_body, serve, sqlite_url};

/// A few writes still fit in pages that are partly empty, but not this many of any kind.
const EACH: usize = 20;

on_both!(gives_errors_and_loses_nothing);

async fn gives_errors_and_loses_nothing(framework: Framework) {
    let folder = TempDir::new().unwrap();
    let url = sqlite_url(&folder);
    // The limit belongs to a connection. SQLite raises one below the file's size to that size.
    let start = async |limit: &'static str| {
        let (db, builder) = Db::open(&url).await.unwrap();
        let options = url.parse::<SqliteConnectOptions>().unwrap().pragma("max_page_count", limit);
        let store = SqliteStore::new(SqlitePool::connect_with(options).await.unwrap());
        let permdock = builder.store(store.await.unwrap()).deadline(PATIENCE).build().unwrap();
        (serve(framework, db, permdock.clone()), permdock)
    };
    let (server, permdock) = start("1000000").await;
    let store = SqliteStore::open(&url).await.unwrap();
    let alice = demo::authenticate(Some(b"Bearer alice"));
    // Not over HTTP, where the handler spends the approval through a pool without the limit.
    let resume = async |permdock: &PermDock<All>, to: &str, ask: &Ask| {
        let new: NewRefund = serde_json::from_value(refund_body(to)).unwrap();
        let token = ask.token.parse().unwrap();
        permdock.resume(&alice, payouts::refund::Create, &new, token).await.map(drop)
    };

    let (mut approved, mut pending) = (Vec::new(), Vec::new());
    for n in 0..EACH {
        let to = format!("approved-{n}");
        approved.push((server.approved(refund(&server, &to), &["bob"]).await, to));
        pending.push(refund(&server, &format!("pending-{n}")).await.ask());
    }

    permdock.flush().await;
    drop((server, permdock));
    SqlitePool::connect(&url).await.unwrap().execute("VACUUM").await.unwrap();
    let (server, permdock) = start("1").await;
    let (mut unasked, mut unsigned, mut unspent) = (Vec::new(), Vec::new(), Vec::new());
    for (n, ((ask, to), pending)) in approved.iter().zip(&pending).enumerate() {
        match resume(&permdock, to, ask).await {
            Ok(()) => {}
            Err(Refusal::Unavailable(_)) => unspent.push((ask, to)),
            Err(other) => panic!("{other:?}"),
        }
        match server.approve(pending).by("bob").await {
            answer if answer.status == 503 => unsigned.push(pending),
            answer => _ = answer.expect(200),
        }
        let to = format!("new-{n}");
        match refund(&server, &to).await {
            answer if answer.status == 503 => unasked.push(to),
            answer => _ = answer.ask(),
        }
    }
    let failed = [unasked.len(), unsigned.len(), unspent.len()];
    assert!(!failed.contains(&0), "the file never filled: {failed:?}");

    // Reading needs no room, and shows exactly the writes that were acknowledged.
    let counts = async || {
        let chain = Chain::verified(&store).await;
        [Happening::Asked, Happening::Approved, Happening::Resumed]
            .map(|it| chain.requests(it).len())
    };
    assert_eq!(counts().await, [3 * EACH - failed[0], 2 * EACH - failed[1], EACH - failed[2]]);
    for ask in &pending {
        let status = if unsigned.contains(&ask) { "pending" } else { "approved" };
        assert_eq!(server.request(ask).by("alice").await.expect(200).json["status"], status);
    }
    assert_eq!(paid(&url).await, [""; 0]);

    let (server, permdock) = start("1000000").await;
    for to in unasked {
        refund(&server, &to).await.ask();
    }
    for ask in unsigned {
        server.approve(ask).by("bob").await.expect(200);
    }
    for (ask, to) in unspent {
        resume(&permdock, to, ask).await.unwrap();
    }
    for (ask, to) in &approved {
        refund(&server, to).resuming(ask).await.not_resumed("approval-consumed");
    }
    assert_eq!(counts().await, [3 * EACH, 2 * EACH, EACH]);
}

macro_rules! consuming_spends_nothing {
    ($name:ident, $options:ident) => {
        #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
        async fn $name() {
            let folder = TempDir::new().unwrap();
            let url = sqlite_url(&folder);
            let (db, builder) = Db::open(&url).await.unwrap();
            let permdock = builder.deadline(PATIENCE).build().unwrap();
            let server = serve(Framework::Axum, db, permdock.clone());
            let store = SqliteStore::open(&url).await.unwrap();
            let pool = $options::new().max_connections(1).connect(&url).await.unwrap();
            let alice = demo::authenticate(Some(b"Bearer alice"));
            let mut approved = Vec::new();
            for n in 0..EACH {
                let to = format!("{n:02}");
                approved.push((server.approved(refund(&server, &to), &["bob"]).await, to));
            }
            // One transaction, since between two the sealer would make room in the journal.
            let pay_all = async || {
                let input = |to| serde_json::from_value::<NewRefund>(refund_body(to)).unwrap();
                let inputs: Vec<_> = approved.iter().map(|(_, to)| input(to)).collect();
                let mut claims = Vec::new();
                for ((ask, to), new) in approved.iter().zip(&inputs) {
                    let token = Some(ask.token.parse().unwrap());
                    let claim = permdock.claim(&alice, payouts::refund::Create, new, token);
                    claims.push((claim.await.unwrap(), to));
                }
                let mut transaction = pool.begin().await.unwrap();
                for (claim, to) in claims {
                    // The app's write comes first, so that a failure has something to take back.
                    let sql = r#"INSERT INTO refunds (amount, "to") VALUES (500, $1)"#;
                    sqlx::query(sql).bind(to).execute(&mut *transaction).await.unwrap();
                    claim.consume(&mut transaction).await?;
                }
                transaction.commit().await.unwrap();
                Ok::<(), Refusal>(())
            };
            let resumed = async || Chain::verified(&store).await.requests(Happening::Resumed).len();

            permdock.flush().await;
            pool.execute("VACUUM; PRAGMA max_page_count = 1").await.unwrap();
            let refusal = pay_all().await.expect_err("the file never filled");
            assert!(matches!(refusal, Refusal::Unavailable(_)), "{refusal:?}");
            assert!(format!("{refusal:?}").contains("is full"), "{refusal:?}");
            assert_eq!((paid(&url).await.len(), resumed().await), (0, 0));

            pool.execute("PRAGMA max_page_count = 1000000").await.unwrap();
            pay_all().await.unwrap();
            for (ask, to) in &approved {
                refund(&server, to).resuming(ask).await.not_resumed("approval-consumed");
            }
            assert_eq!((paid(&url).await.len(), resumed().await), (EACH, EACH));
        }
    };
}

consuming_spends_nothing!(a_failed_consume_spends_nothing, SqlitePoolOptions);
consuming_spends_nothing!(a_failed_consume_through_any_spends_nothing, AnyPoolOptions);
