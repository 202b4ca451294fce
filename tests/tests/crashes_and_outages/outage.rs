//! Postgres stops between calls, and comes back.

use std::time::Instant;

use payouts::Db;
use permdock_approvals::{Happening, PostgresStore};
use permdock_tests::Framework;
use tokio::task::JoinSet;

use crate::app::{Chain, paid, refund, serve};
use crate::cluster::Cluster;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs PERMDOCK_POSTGRES_BIN"]
async fn calls_get_503_and_then_recover() {
    let cluster = Cluster::create();
    cluster.start();
    let (url, mut instances) = (cluster.url(), Vec::new());
    for framework in [Framework::Axum, Framework::Actix] {
        // With the default deadline, since that is what an app's callers would wait for.
        let (db, builder) = Db::open(&url).await.unwrap();
        let server = serve(framework, db, builder.build().unwrap());
        let to =
            ["approved", "new", "pending"].map(|state| format!("{}-{state}", framework.name()));
        let approved = server.approved(refund(&server, &to[0]), &["bob"]).await;
        let pending = refund(&server, &to[2]).await.ask();
        instances.push((framework, server, to, approved, pending));
    }

    cluster.stop();
    let mut failing = JoinSet::new();
    for (framework, server, to, approved, pending) in &instances {
        for (name, call) in [
            ("resume", refund(server, &to[0]).resuming(approved)),
            ("ask", refund(server, &to[1])),
            ("approve", server.approve(pending).by("bob")),
            ("read a request", server.request(pending).by("alice")),
            ("load a row", server.get("/payouts/1").by("alice")),
            ("the app's own query", server.get("/payouts").by("alice")),
        ] {
            let (framework, sent) = (framework.name(), Instant::now());
            failing.spawn(async move {
                call.await.expect(503);
                format!("{framework}, {name}: 503 after {:.2?}", sent.elapsed())
            });
        }
    }
    for (_, server, ..) in &instances {
        server.get("/health").await.expect(200);
    }
    println!("{}", failing.join_all().await.join("\n"));
    for (_, server, ..) in &instances {
        server.get("/health").await.expect(200);
    }

    cluster.start();
    assert_eq!(paid(&url).await, [""; 0]);
    for (_, server, to, approved, pending) in &instances {
        assert_eq!(server.request(pending).by("alice").await.expect(200).json["status"], "pending");
        server.approve(pending).by("bob").await.expect(200);
        let new = server.approved(refund(server, &to[1]), &["bob"]).await;
        for (to, ask) in to.iter().zip([approved, &new, pending]) {
            refund(server, to).resuming(ask).await.expect(201);
            refund(server, to).resuming(ask).await.not_resumed("approval-consumed");
        }
        server.get("/payouts").by("alice").await.expect(200);
    }
    assert_eq!(paid(&url).await.len(), 6);
    let chain = Chain::verified(&PostgresStore::open(&url).await.unwrap()).await;
    assert_eq!(chain.requests(Happening::Resumed).len(), 6);
}
