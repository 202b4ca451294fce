//! Someone who can write to the database, and does not have the key.

use permdock_approvals::Happening::Asked;
use permdock_approvals::evidence::{self, Flaw, Verifier, VerifyError};
use permdock_approvals::{Paging, Refusal, Request, RequestError, Status};
use permdock_core::Reason;
use permdock_tests::run_case;
use permdock_tests::stores::{entries, export, key};

use crate::journal::site::{Inbox, Site, ask};
use crate::stores::bank::*;

async fn signing(site: &Site) -> Bank {
    site.instance().await.signing_key(key('A')).build().unwrap()
}

async fn flaw(site: &Site, keys: Option<&dyn Verifier>) -> Option<Flaw> {
    match evidence::verify(export(&*site.store().await).await.as_slice(), keys, |_| {}) {
        Ok(_) => None,
        Err(VerifyError::Record { flaw, .. }) => Some(flaw),
        Err(other) => panic!("{other}"),
    }
}

/// Gives a pending request a verdict that is whole in every way, and then applies `last` to it.
fn forged_approval(request: &Request, last: &str) -> String {
    let at = request.created_at;
    format!(
        r#"UPDATE permdock_requests SET status = 'approved', document = json_set(document,
            '$.request.status', 'approved', '$.request.resolvedAt', '{at}', '$.request.resolvedBy', 'manager 0',
            '$.request.approvals', json('[{{"by":"manager 0","at":"{at}"}}]'), '$.bookkeeping.eligible', json('[[0]]'))
        WHERE id = '{id}'; UPDATE permdock_requests SET document = {last} WHERE id = '{id}'"#,
        id = request.id
    )
}

#[test]
fn a_forged_verdict_never_runs_and_has_no_receipt() {
    run_case(async {
        for last in ["document", "json_remove(document, '$.witness')"] {
            for is_sealed in [false, true] {
                let site = Site::on_sqlite().await;
                let bank = signing(&site).await;
                let request = ask(&bank, 5).await;
                if is_sealed {
                    bank.flush().await;
                }
                site.execute(forged_approval(&request, last)).await;

                let resumed = bank.resume(&teller(), money::Send, &5, request.token).await;
                assert!(is_denied(&resumed, Reason::Approval), "{resumed:?}");
                let receipt = bank.receipt(&teller(), request.id).await;
                assert!(matches!(receipt, Err(RequestError::WrongState(_))), "{receipt:?}");
                let listed = bank.mine(&teller(), Paging::default()).await.unwrap().items;
                assert_eq!(listed[0].status, Status::Cancelled);

                // Its expiry is recorded, and that must not sign the rest.
                site.clock.advance("24h");
                assert_eq!(bank.sweep().await.unwrap(), 1);
                bank.receipt(&teller(), request.id).await.unwrap_err();
                let again = approved(&bank, 5).await;
                bank.resume(&teller(), money::Send, &5, again.token).await.unwrap();
            }
        }
    });
}

#[test]
fn without_a_key_a_forged_verdict_runs_and_the_evidence_shows_it() {
    run_case(async {
        let site = Site::on_sqlite().await;
        let bank = site.instance().await.build().unwrap();
        let request = ask(&bank, 5).await;
        site.execute(forged_approval(&request, "document")).await;
        bank.resume(&teller(), money::Send, &5, request.token).await.unwrap();
        assert_eq!(flaw(&site, None).await, Some(Flaw::Impossible));
    });
}

#[test]
fn a_request_whose_shown_text_was_changed_is_not_offered_or_signed() {
    run_case(async {
        let site = Site::on_sqlite().await;
        let bank = signing(&site).await;
        let (changed, kept) = (ask(&bank, 5_000).await, ask(&bank, 6).await);
        let id = changed.id;
        site.execute(format!("UPDATE permdock_requests SET document = replace(document, 'asks for', 'wants a mere') WHERE id = '{id}'")).await;
        let offered = bank.pending(&manager(0), Paging::default()).await.unwrap().items;
        assert_eq!(offered.iter().map(|it| it.id).collect::<Vec<_>>(), [kept.id]);
        let signed = bank.approve(&manager(0), id, None).await;
        assert!(matches!(signed, Err(RequestError::Ended(Status::Cancelled))), "{signed:?}");
    });
}

#[test]
fn a_used_request_that_is_put_back_fails_verification_with_or_without_keys() {
    run_case(async {
        let site = Site::on_sqlite().await;
        let bank = signing(&site).await;
        let request = approved(&bank, 5).await;
        site.execute("CREATE TABLE saved AS SELECT * FROM permdock_requests").await;
        for expected in [None, Some(Flaw::Impossible)] {
            site.execute("REPLACE INTO permdock_requests SELECT * FROM saved").await;
            bank.resume(&teller(), money::Send, &5, request.token).await.unwrap();
            assert_eq!(flaw(&site, None).await, expected);
            bank.flush().await;
            assert_eq!(flaw(&site, Some(&key('A').public_key())).await, expected);
        }
    });
}

#[test]
fn a_forged_entry_is_never_vouched_for_and_holds_up_no_other() {
    run_case(async {
        let site = Site::on_sqlite().await;
        let bank = signing(&site).await;
        ask(&bank, 5).await;
        bank.flush().await;
        site.execute(
            "INSERT INTO permdock_journal (tenant, entry)
            SELECT tenant, replace(entry, 'approval.asked', 'approval.rejected') FROM permdock_evidence",
        )
        .await;
        let public = key('A').public_key();
        assert_eq!(flaw(&site, Some(&public)).await, Some(Flaw::Forged));
        ask(&bank, 6).await;
        bank.flush().await;
        let links = site.store().await.links(Some("acme"), 0, 9).await.unwrap();
        assert_eq!(links.len(), 3);
        assert!(links[1].entry.contains(r#""type":"chain.rejected""#), "{}", links[1].entry);
        assert_eq!(flaw(&site, Some(&public)).await, Some(Flaw::Forged));
        assert_eq!(flaw(&site, None).await, Some(Flaw::Forged));
    });
}

#[test]
fn a_forged_event_is_not_told() {
    run_case(async {
        let (site, inbox) = (Site::on_sqlite().await, Inbox::new());
        let bank =
            site.instance().await.signing_key(key('A')).notifier(inbox.clone()).build().unwrap();
        site.execute(
            "CREATE TRIGGER forge AFTER INSERT ON permdock_deliveries WHEN new.entry LIKE '%approval.asked%' BEGIN
            INSERT INTO permdock_deliveries (notifier, request, entry, document, created_at, failures, due_at)
            VALUES (new.notifier, new.request, replace(new.entry, 'approval.asked', 'approval.approved'), new.document, 0, 0, 0); END",
        )
        .await;
        let request = ask(&bank, 5).await;
        bank.flush().await;
        assert_eq!((inbox.story(&request), bank.dropped_events()), (vec![Asked], 1));
    });
}

#[test]
fn a_new_key_ends_no_approval_and_an_instance_that_lacks_a_key_changes_nothing() {
    run_case(async {
        let site = Site::on_sqlite().await;
        let request = approved(&signing(&site).await, 5).await;
        let rotated = async || site.instance().await.signing_key(key('B'));
        for (lacking, fix) in
            [(rotated().await, "accept_key"), (site.instance().await, "signing_key")]
        {
            let lacking = lacking.build().unwrap();
            let resumed = lacking.resume(&teller(), money::Send, &5, request.token).await;
            let Err(Refusal::Unavailable(outage)) = resumed else { panic!("{resumed:?}") };
            assert!(outage.to_string().contains(fix), "{outage}");
            lacking.flush().await;
        }
        let bank = rotated().await.accept_key(key('A').public_key()).build().unwrap();
        bank.receipt(&teller(), request.id).await.unwrap();
        bank.resume(&teller(), money::Send, &5, request.token).await.unwrap();
        bank.flush().await;
        assert_eq!(
            flaw(&site, Some(&vec![key('A').public_key(), key('B').public_key()])).await,
            None
        );
    });
}

#[test]
fn what_a_forged_request_says_is_not_signed_or_told_when_it_ends() {
    run_case(async {
        let (site, inbox) = (Site::on_sqlite().await, Inbox::new());
        let bank =
            site.instance().await.signing_key(key('A')).notifier(inbox.clone()).build().unwrap();
        let request = ask(&bank, 5).await;
        site.execute(
            "UPDATE permdock_requests SET document =
            json_set(json_remove(document, '$.witness'), '$.request.permission', 'vault.open')",
        )
        .await;
        site.store().await.cancel_open().await.unwrap();
        assert_eq!(bank.sweep().await.unwrap(), 1);
        bank.flush().await;
        assert_eq!(inbox.story(&request), [Asked]);
        assert_eq!(entries(&*site.store().await).await.len(), 1);
    });
}

#[test]
fn a_key_that_is_given_up_blocks_no_call_and_no_sealing() {
    run_case(async {
        let site = Site::on_sqlite().await;
        let old = signing(&site).await;
        let request = ask(&old, 5).await;
        old.flush().await;
        site.store().await.cancel_open().await.unwrap();
        // More than a batch of entries, under a key that nobody has.
        site.execute(
            r#"WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 600)
            INSERT INTO permdock_journal (tenant, entry) SELECT '"acme"', '{"v":2,"witness":"eyJraWQiOiJ4In0.e30.eA"}' FROM n"#,
        )
        .await;
        drop(old);
        let bank = site.instance().await.signing_key(key('B')).build().unwrap();
        let again = ask(&bank, 5).await;
        assert_ne!(again.id, request.id);
        bank.flush().await;
        let links = site.store().await.links(Some("acme"), 0, 9).await.unwrap();
        assert!(links.iter().any(|link| link.entry.contains(&again.id.to_string())));
    });
}
