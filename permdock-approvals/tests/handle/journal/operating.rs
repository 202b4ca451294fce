//! Upkeep without wiring, shutting down, restoring a backup, retention and damage.

use std::time::Duration;

use permdock_approvals::Happening::{Asked, Cancelled, Expired};
use permdock_approvals::{Paging, RequestError, Retry, Status, evidence};
use permdock_core::Reason;
use permdock_tests::stores::{entries, export, key, until};
use permdock_tests::{logs, run_case};

use crate::journal::site::{Inbox, Site, ask};
use crate::stores::bank::*;

on_every_site!(
    a_request_expires_and_is_told_of_with_no_wiring,
    a_shutdown_answers_waiters_and_leaves_nothing_to_do,
    after_a_restore_one_call_cancels_everything_open,
    retention_erases_what_has_ended_and_the_evidence_still_verifies,
);

async fn a_request_expires_and_is_told_of_with_no_wiring(site: Site) {
    let inbox = Inbox::new();
    let bank = site.instance().await.notifier(inbox.clone()).build().unwrap();
    let request = ask(&bank, 5).await;
    site.clock.advance("24h");
    until("the expiry", async || inbox.story(&request) == [Asked, Expired]).await;
    assert_eq!(bank.sweep().await.unwrap(), 1);
}

async fn a_shutdown_answers_waiters_and_leaves_nothing_to_do(site: Site) {
    let (inbox, tess) = (Inbox::new(), teller());
    let bank = site.instance().await.notifier(inbox.clone()).build().unwrap();
    let request = ask(&bank, 5).await;
    let wait = || bank.wait(&tess, request.id, Duration::from_secs(900));
    let (waited, ()) = tokio::join!(wait(), bank.shutdown());
    assert_eq!([waited, wait().await].map(|it| it.unwrap().status), [Status::Pending; 2]);
    assert_eq!(inbox.story(&request), [Asked]);
    assert_eq!(bank.health().await.unwrap(), Default::default());
}

async fn after_a_restore_one_call_cancels_everything_open(site: Site) {
    let inbox = Inbox::new();
    let bank = site.instance().await.signing_key(key('A')).notifier(inbox.clone()).build().unwrap();
    let (pending, revived, used) =
        (ask(&bank, 4).await, approved(&bank, 5).await, approved(&bank, 6).await);
    bank.resume(&teller(), money::Send, &6, used.token).await.unwrap();

    let store = site.store().await;
    assert_eq!(store.cancel_open().await.unwrap(), 2);
    let resumed = bank.resume(&teller(), money::Send, &5, revived.token).await;
    assert!(is_denied(&resumed, Reason::Approval), "{resumed:?}");
    let signed = bank.approve(&manager(0), pending.id, None).await;
    assert!(matches!(signed, Err(RequestError::Ended(Status::Cancelled))), "{signed:?}");

    assert_eq!(bank.sweep().await.unwrap(), 2);
    bank.flush().await;
    assert_eq!(inbox.story(&pending), [Asked, Cancelled]);
    let keys = key('A').public_key();
    let verified = evidence::verify(export(&*store).await.as_slice(), Some(&keys), |_| {}).unwrap();
    assert_eq!(verified.totals.records, 10);
    assert_ne!(ask(&bank, 5).await.id, revived.id);
}

async fn retention_erases_what_has_ended_and_the_evidence_still_verifies(site: Site) {
    const NOTE: &str = "checked by phone";
    let (store, failing) =
        (site.store().await, Inbox::refusing(|_| Some(Retry::Never("no".into()).into())));
    let start = async || site.instance().await.signing_key(key('A'));
    let (keeping, bank) = (start().await, start().await.retention(Duration::from_secs(600)));
    let (keeping, bank) = (keeping.build().unwrap(), bank.notifier(failing).build().unwrap());
    let mut requests = Vec::new();
    for amount in [5, 6] {
        let id = asked(bank.enforce(&teller(), money::Send, &amount).await).id;
        requests.push(bank.approve(&manager(0), id, Some(NOTE)).await.unwrap());
    }
    bank.resume(&teller(), money::Send, &5, requests[0].token).await.unwrap();
    bank.flush().await;
    let holds_note = async |nth: usize| {
        store.get(&requests[nth].id.to_string()).await.unwrap().unwrap().document.contains(NOTE)
    };

    let row_key = async || store.get(&requests[0].id.to_string()).await.unwrap().unwrap().row;
    let digest_of_shown = row_key().await;

    site.clock.advance("9m 59s");
    bank.sweep().await.unwrap();
    site.clock.advance("1s");
    keeping.sweep().await.unwrap();
    assert!(holds_note(0).await);
    assert_eq!(bank.health().await.unwrap().given_up, 7);
    bank.sweep().await.unwrap();
    assert_eq!((holds_note(0).await, holds_note(1).await), (false, true));
    assert_ne!(row_key().await, digest_of_shown);
    assert_eq!(bank.health().await.unwrap().given_up, 0);

    let erased = bank.request(&teller(), requests[0].id).await.unwrap();
    assert!(erased.erased && erased.consumed_at.is_some() && erased.approvals[0].by == "manager 0");
    bank.receipt(&teller(), erased.id).await.unwrap();
    assert!(matches!(bank.repeat(&teller(), erased.id).await, Err(RequestError::WrongState(_))));
    assert_eq!(entries(&*store).await.len(), 7);
}

#[test]
fn a_record_that_is_not_utf8_is_logged_by_id_and_harms_no_other() {
    run_case(async {
        let site = Site::on_sqlite().await;
        let bank = site.instance().await.build().unwrap();
        let (damaged, sound) = (ask(&bank, 5).await.id, ask(&bank, 6).await.id);
        site.execute(format!(
            "UPDATE permdock_requests SET document = replace(document, 'asks', CAST(x'ff' AS TEXT)) WHERE id = '{damaged}'"
        ))
        .await;
        let offered = bank.pending(&manager(0), Paging::default()).await.unwrap().items;
        assert_eq!(offered.iter().map(|it| it.id).collect::<Vec<_>>(), [sound]);
        site.clock.advance("24h");
        assert_eq!(bank.sweep().await.unwrap(), 1);
        assert_eq!(logs::lines_with(&damaged.to_string()).len(), 1);
    });
}

#[test]
fn the_health_check_fails_with_the_store() {
    run_case(async {
        let site = Site::on_sqlite().await;
        let bank = site.instance().await.build().unwrap();
        bank.health().await.unwrap();
        site.execute("DROP TABLE permdock_journal").await;
        bank.health().await.unwrap_err();
    });
}
