//! Several checks as one call, and what a subject can do with several rows.

use permdock_approvals::{InvalidRows, Refusal};
use permdock_core::{Availability, Check, Reason};
use tokio::task::JoinSet;

use crate::enforcement::bank::*;
use crate::enforcement::policy::{Account, All, account, report};

on_each_store! {
    racing_resumes_spend_one_approval_and_each_rows_quota_once,
    rows_that_cannot_be_one_call_are_refused,
    quotas_are_spent_together_or_not_at_all,
    actions_tell_what_a_call_would_do,
}

fn accounts<const N: usize>(ids: [&str; N]) -> [Account; N] {
    ids.map(|id| Account { id: id.into(), ..account() })
}

async fn racing_resumes_spend_one_approval_and_each_rows_quota_once(bank: Bank) {
    let (rows, amount) = (accounts(["a", "b"]), transfer(5));
    let checks = rows.each_ref().map(|row| Check::new(account::Send, (row, &amount)));
    let refusal = bank.enforce_all(&teller(), &checks).await.unwrap_err();
    let token = bank.approved(Err(refusal)).await.token;
    bank.resume_all(&teller(), &checks[..1], token).await.unwrap_err();
    bank.resume(&teller(), account::Send, (&rows[0], &amount), token).await.unwrap_err();

    let mut resumes = JoinSet::new();
    for _ in 0..8 {
        let permdock = bank.clone();
        resumes.spawn(async move {
            let (rows, amount) = (accounts(["a", "b"]), transfer(5));
            let checks = rows.each_ref().map(|row| Check::new(account::Send, (row, &amount)));
            permdock.resume_all(&teller(), &checks, token).await.ok()
        });
    }
    let ran = Vec::from_iter(resumes.join_all().await.into_iter().flatten());
    assert_eq!(Vec::from_iter(ran.iter().map(Vec::len)), [2]);
    denied(bank.enforce(&teller(), account::Send, (&rows[0], &amount)).await, Reason::Limit);
}

async fn rows_that_cannot_be_one_call_are_refused(bank: Bank) {
    let rows = accounts(["a", "a"]);
    let twice = rows.each_ref().map(|row| Check::new(account::Read, row));
    let many = Vec::from_iter((0..1_001).map(|_| Check::new(report::Export, ())));
    for (checks, expected, status) in [
        (&[][..], InvalidRows::Empty, 400),
        (&twice, InvalidRows::Repeated("account"), 400),
        (&many, InvalidRows::TooMany(1_000), 413),
    ] {
        let refusal = bank.enforce_all(&teller(), checks).await.unwrap_err();
        assert!(matches!(&refusal, Refusal::InvalidRows(it) if *it == expected), "{refusal:?}");
        assert_eq!(refusal.status(), status);
    }
}

async fn quotas_are_spent_together_or_not_at_all(bank: Bank) {
    for _ in 0..2 {
        bank.enforce(&teller(), report::Print, ()).await.unwrap();
    }
    let both = [Check::new(report::Export, ()), Check::new(report::Print, ())];
    let clearances = bank.enforce_all(&teller(), &both).await.unwrap();
    assert_eq!(Vec::from_iter(clearances.iter().map(|it| it.quota().unwrap().remaining)), [2, 0]);
    denied(Err(bank.enforce_all(&teller(), &both).await.unwrap_err()), Reason::Limit);
    assert_eq!(remaining(bank.enforce(&teller(), report::Export, ()).await), Some(1));
}

async fn actions_tell_what_a_call_would_do(bank: Bank) {
    use Availability::{Allowed, Denied, DependsOnInput, NeedsApproval};

    let rows = [account(), sealed(), Account { org: "globex", ..account() }];
    let actions = bank.actions(&teller(), account::All, &rows).await.unwrap();
    let each = actions.rows.iter().map(|row| &row.actions);
    let each = each.map(|it| {
        [
            it.get(account::Read),
            it.get(account::Close),
            it.get(account::Send),
            it.get(account::Wire),
        ]
    });
    assert_eq!(
        Vec::from_iter(each),
        [
            [Allowed, Denied, NeedsApproval, DependsOnInput],
            [Denied, Denied, NeedsApproval, DependsOnInput],
            [Denied; 4]
        ]
    );
    for expected in [Allowed, Allowed, Allowed, Denied] {
        let menu = bank.actions(&teller(), All, &[]).await.unwrap().without_row;
        assert_eq!(menu.get(report::Export), expected);
        assert_eq!(bank.enforce(&teller(), report::Export, ()).await.is_ok(), expected == Allowed);
    }
}
