//! An axum and an actix instance on one Postgres.

use permdock_approvals::{Happening, PostgresStore};
use permdock_tests::{Answer, Call, Framework, Server};
use serde_json::json;
use tokio::task::JoinSet;

use crate::app::{Chain, FreshDatabase, paid, refund, start};

async fn both(url: &str) -> [Server; 2] {
    tokio::join!(start(Framework::Axum, url), start(Framework::Actix, url)).into()
}

async fn at_once(calls: impl IntoIterator<Item = Call>) -> Vec<Answer> {
    calls.into_iter().map(Call::into_future).collect::<JoinSet<_>>().join_all().await
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn simultaneous_resumes_pay_once() {
    let database = FreshDatabase::create().await;
    let servers = both(&database.url).await;
    // Later rounds meet pools that are already connected, so their race is tighter.
    let recipients = ["a", "b", "c", "d", "e"];
    for (round, to) in recipients.into_iter().enumerate() {
        let ask = refund(&servers[round % 2], to).await.ask();
        servers[(round + 1) % 2].approve(&ask).by("bob").await.expect(200);
        let answers = at_once((0..64).map(|n| refund(&servers[n % 2], to).resuming(&ask))).await;
        let (ran, refused): (Vec<_>, Vec<_>) = answers.into_iter().partition(|it| it.status == 201);
        assert_eq!((ran.len(), refused.len()), (1, 63));
        for answer in refused {
            answer.not_resumed("approval-consumed");
        }
    }
    assert_eq!(paid(&database.url).await, recipients);
    let chain = Chain::verified(&PostgresStore::open(&database.url).await.unwrap()).await;
    assert_eq!(chain.requests(Happening::Resumed).len(), recipients.len());
    database.remove().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn simultaneous_signatures_all_count() {
    const ROUNDS: usize = 20;
    let database = FreshDatabase::create().await;
    let [axum, actix] = both(&database.url).await;
    for _ in 0..ROUNDS {
        let new = json!({ "amount": 5000, "payee": "Initech" });
        let payout = axum.post("/payouts").by("alice").json(new).await.expect(201).json;
        let release = format!("/payouts/{}/release", payout["id"]);
        let ask = actix.post(&release).by("alice").await.ask();

        let signing = [axum.approve(&ask).by("bob"), actix.approve(&ask).by("carol")];
        for answer in at_once(signing).await {
            answer.expect(200);
        }
        let request = axum.request(&ask).by("alice").await.expect(200).json;
        let signatures = request["approvals"].as_array().unwrap();
        let mut signers: Vec<_> = signatures.iter().map(|it| it["by"].as_str().unwrap()).collect();
        signers.sort_unstable();
        assert_eq!((&request["status"], signers), (&json!("approved"), vec!["bob", "carol"]));
        actix.post(&release).by("alice").resuming(&ask).await.expect(200);
    }
    let chain = Chain::verified(&PostgresStore::open(&database.url).await.unwrap()).await;
    assert_eq!(chain.requests(Happening::Signed).len(), 2 * ROUNDS);
    assert_eq!(chain.requests(Happening::Approved).len(), ROUNDS);
    database.remove().await;
}
