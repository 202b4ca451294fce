//! Calls that arrive together, at an axum and an actix-web instance on one SQLite file.

use permdock_tests::{Answer, Call, Framework, Payouts, run_case};
use tokio::task::JoinSet;

async fn instances() -> [Payouts; 2] {
    let axum = Payouts::start(Framework::Axum).await;
    let actix = axum.another(Framework::Actix, |builder| builder).await;
    [axum, actix]
}

async fn at_once(calls: impl IntoIterator<Item = Call>) -> Vec<Answer> {
    calls.into_iter().map(Call::into_future).collect::<JoinSet<_>>().join_all().await
}

#[test]
fn sixty_four_resumes_run_the_handler_once() {
    run_case(async {
        let apps = instances().await;
        let ask = apps[0].approved(apps[1].refund(250).by("alice"), &["bob"]).await;
        let resumes = apps.iter().cycle().take(64);
        let answers = at_once(resumes.map(|app| app.refund(250).by("alice").resuming(&ask))).await;
        let refused: Vec<Answer> = answers.into_iter().filter(|it| it.status != 201).collect();
        assert_eq!(refused.len(), 63);
        for answer in refused {
            answer.not_resumed("approval-consumed");
        }
        assert_eq!(apps[0].refunds_paid().await, 1);
    });
}

#[test]
fn simultaneous_asks_open_one_request() {
    run_case(async {
        let apps = instances().await;
        let answers = at_once(apps.iter().cycle().take(32).map(|app| app.refund(250).by("alice")));
        let mut ids: Vec<String> = answers.await.into_iter().map(|it| it.ask().id).collect();
        ids.dedup();
        assert_eq!(apps[0].get("/approvals/mine").by("alice").await.ids(), ids);
        assert_eq!(ids.len(), 1);
    });
}

#[test]
fn simultaneous_signatures_each_count_once() {
    run_case(async {
        let apps = instances().await;
        for _ in 0..8 {
            let ask = apps[0].release(&apps[0].payout().await).by("alice").await.ask();
            let clicks =
                apps.iter().flat_map(|app| ["bob", "carol"].map(|it| app.approve(&ask).by(it)));
            let mut statuses: Vec<u16> = at_once(clicks).await.iter().map(|it| it.status).collect();
            statuses.sort();
            assert_eq!(statuses, [200, 200, 409, 409]);

            let request = apps[1].request(&ask).by("alice").await.json;
            assert_eq!(request["status"], "approved");
            assert_ne!(request["approvals"][0]["by"], request["approvals"][1]["by"]);
        }
    });
}
