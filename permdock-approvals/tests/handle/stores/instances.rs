//! Two handles that share nothing but a Postgres database.

use permdock_approvals::Status;
use permdock_core::Reason;

use crate::stores::bank::*;
use permdock_tests::database::PostgresDatabase;

async fn two_banks() -> (PostgresDatabase, [Bank; 2]) {
    let database = PostgresDatabase::create().await;
    let banks = [bank(database.store().await), bank(database.store().await)];
    (database, banks)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn of_64_simultaneous_resumes_one_is_granted() {
    let (database, banks) = two_banks().await;
    let (token, store) = (approved(&banks[0], 5).await.token, database.store().await);
    let before = evidence(&store).await;
    let resumed = together(64, |number| {
        let bank = banks[number % 2].clone();
        async move { bank.resume(&teller(), money::Send, &5, token).await }
    })
    .await;
    assert_eq!(resumed.iter().filter(|resumed| resumed.is_ok()).count(), 1);
    assert_eq!(resumed.iter().filter(|resumed| is_denied(resumed, Reason::Approval)).count(), 63);
    assert_eq!(evidence(&store).await, before + 1);

    // The losers spent none of the quota of two.
    let token = approved(&banks[1], 6).await.token;
    let last = banks[0].resume(&teller(), money::Send, &6, token).await.unwrap();
    assert_eq!(last.quota().unwrap().remaining, 0);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn simultaneous_asks_share_a_request_and_simultaneous_signatures_all_count() {
    let (_database, banks) = two_banks().await;
    let ids = together(16, |number| {
        let bank = banks[number % 2].clone();
        async move { asked(bank.enforce(&teller(), money::Wire, &5).await).id }
    })
    .await;
    let id = ids[0];
    assert_eq!(ids, [id; 16]);

    together(8, |number| {
        let bank = banks[number % 2].clone();
        async move { bank.approve(&manager(number), id, None).await.unwrap() }
    })
    .await;
    let request = banks[1].request(&teller(), id).await.unwrap();
    assert_eq!((request.status, request.approvals.len()), (Status::Approved, 8));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn a_quota_is_never_overspent() {
    let (_database, banks) = two_banks().await;
    let calls = together(64, |number| {
        let bank = banks[number % 2].clone();
        async move { bank.enforce(&teller(), money::Count, ()).await }
    })
    .await;
    let mut left: Vec<_> =
        calls.iter().flatten().map(|call| call.quota().unwrap().remaining).collect();
    left.sort_unstable();
    assert_eq!(left, Vec::from_iter(0..10));
    assert_eq!(calls.iter().filter(|call| is_denied(call, Reason::Limit)).count(), 54);
}

#[tokio::test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn names_may_hold_what_postgres_text_cannot() {
    let (_database, [one, other]) = two_banks().await;
    let tess = person("te\0ss", "ac\0me", Role::Teller);
    let request = asked(one.enforce(&tess, money::Send, &5).await);
    other.approve(&person("m\0", "ac\0me", Role::Manager), request.id, None).await.unwrap();
    let sent = one.resume(&tess, money::Send, &5, request.token).await.unwrap();
    assert_eq!(sent.request, Some(request.id));
}
