//! Databases that release 0.1 wrote with key `A`, through the policy of `stores::bank`. Never
//! regenerate them.
//!
//! Tess has asked to send 1, which is pending, 2, which is approved, 3, which is used, and 4, which
//! was rejected. Her request to wire 5 has three of its eight signatures.

use permdock_approvals::evidence::{self, Baseline};
use permdock_approvals::{Paging, RequestError, Status};
use permdock_core::Reason;
use permdock_tests::run_case;
use permdock_tests::stores::{export, key};

use crate::journal::site::Site;
use crate::stores::bank::*;

const SQLITE: &str = include_str!("fixtures/first-release-sqlite.sql");
const POSTGRES: &str = include_str!("fixtures/first-release-postgres.sql");

async fn signing(site: &Site) -> Bank {
    site.instance().await.signing_key(key('A')).build().unwrap()
}

async fn carries_on(site: Site, old_export: &str) {
    // With a new key, too.
    let rotated = site.instance().await.signing_key(key('B')).accept_key(key('A').public_key());
    let (bank, tess) = (rotated.build().unwrap(), teller());
    let requests = bank.mine(&tess, Paging::default()).await.unwrap().items;
    let [pending, approved, used, rejected, half_signed] = &requests[..] else {
        panic!("{requests:?}")
    };

    bank.approve(&manager(0), pending.id, None).await.unwrap();
    bank.resume(&tess, money::Send, &2, approved.token).await.unwrap();
    // With the stored count, that used up the quota.
    assert!(is_denied(&bank.resume(&tess, money::Send, &1, pending.token).await, Reason::Limit));
    site.execute("DELETE FROM permdock_counters").await;
    bank.resume(&tess, money::Send, &1, pending.token).await.unwrap();
    for (amount, request) in [(2, approved), (3, used), (4, rejected)] {
        let resumed = bank.resume(&tess, money::Send, &amount, request.token).await;
        assert!(is_denied(&resumed, Reason::Approval), "{resumed:?}");
    }
    bank.flush().await;
    let again = bank.approve(&manager(2), half_signed.id, None).await;
    assert!(matches!(again, Err(RequestError::Repeated)), "{again:?}");
    for number in 3..8 {
        bank.approve(&manager(number), half_signed.id, None).await.unwrap();
    }
    bank.resume(&tess, money::Wire, &5, half_signed.token).await.unwrap();
    for request in &requests {
        bank.receipt(&tess, request.id).await.unwrap();
    }
    assert_eq!(bank.repeat(&tess, rejected.id).await.unwrap().status, Status::Pending);

    bank.flush().await;
    let (keys, mut baseline) =
        (vec![key('A').public_key(), key('B').public_key()], Baseline::default());
    for (file, records) in [(old_export.as_bytes(), 14), (&export(&*site.store().await).await, 27)]
    {
        let verified = evidence::verify_since(file, Some(&keys), &mut baseline, |_| {});
        assert_eq!(verified.unwrap().totals.records, records);
    }
}

#[test]
fn sqlite_carries_on() {
    run_case(async {
        let site = Site::on_sqlite().await;
        site.execute(SQLITE).await;
        carries_on(site, include_str!("fixtures/first-release-sqlite.jsonl")).await;
    });
}

#[test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
fn postgres_carries_on() {
    run_case(async {
        let site = Site::on_postgres().await;
        site.execute(POSTGRES).await;
        carries_on(site, include_str!("fixtures/first-release-postgres.jsonl")).await;
    });
}

#[test]
fn a_verdict_counts_only_if_the_signed_chain_holds_it() {
    let give_verdict = "UPDATE permdock_requests SET status = 'approved', document = json_set(document,
        '$.request.status', 'approved', '$.request.resolvedAt', '2030-01-01T00:00:00Z', '$.request.resolvedBy', 'manager 0',
        '$.request.approvals', json('[{\"by\":\"manager 0\",\"at\":\"2030-01-01T00:00:00Z\"}]'),
        '$.bookkeeping.eligible', json('[[0]]')) WHERE sequence = 1";
    let put_back = "UPDATE permdock_requests SET status = 'approved', due_at = expires_at,
        document = json_remove(document, '$.request.consumedAt') WHERE sequence = 3";
    let hide_the_resume =
        format!("{put_back}; UPDATE permdock_evidence SET entry = replace(entry, 'resumed', 'x')");
    let unsign = "UPDATE permdock_chains SET signature = NULL";
    for (change, amount) in [(give_verdict, 1), (put_back, 3), (&hide_the_resume, 3), (unsign, 2)] {
        run_case(async {
            let site = Site::on_sqlite().await;
            site.execute(format!("{SQLITE}; {change}")).await;
            let (bank, tess) = (signing(&site).await, teller());
            let request =
                &bank.mine(&tess, Paging::default()).await.unwrap().items[amount as usize - 1];
            let resumed = bank.resume(&tess, money::Send, &amount, request.token).await;
            assert!(is_denied(&resumed, Reason::Approval), "{change}: {resumed:?}");
            bank.receipt(&tess, request.id).await.unwrap_err();
        });
    }
}
