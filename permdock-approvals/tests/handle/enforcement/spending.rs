//! A quota is spent only by an enforced call that goes ahead, and together with its approval.

use std::sync::Arc;

use permdock_approvals::{PermDock, Status};
use permdock_core::{Check, Reason};
use tokio::sync::Barrier;
use tokio::task::JoinSet;

use crate::enforcement::bank::*;
use crate::enforcement::policy::{All, account, report};

on_each_store! {
    a_denied_call_spends_nothing,
    asking_and_failing_to_resume_spend_nothing,
    a_refusal_for_quota_leaves_the_approval,
    informing_and_simulating_spend_nothing,
    concurrent_calls_never_overspend,
    concurrent_resumes_spend_approvals_and_quota_together,
}

async fn a_denied_call_spends_nothing(bank: Bank) {
    denied(bank.enforce(&teller().read_only(), report::Export, ()).await, Reason::NotDelegated);
    denied(bank.enforce(&person("tess", "acme", &[]), report::Export, ()).await, Reason::NoGrant);
    assert_eq!(remaining(bank.enforce(&teller(), report::Export, ()).await), Some(2));
}

async fn asking_and_failing_to_resume_spend_nothing(bank: Bank) {
    let (tess, account) = (teller(), account());
    let send =
        async |amount| bank.enforce(&tess, account::Send, (&account, &transfer(amount))).await;
    let resume = async |amount, token| {
        bank.resume(&tess, account::Send, (&account, &transfer(amount)), token).await
    };
    let (pending, rejected) = (asked(send(1).await), asked(send(2).await));
    bank.reject(&manager(), rejected.id, None).await.unwrap();
    let (first, second) = (bank.approved(send(3).await).await, bank.approved(send(4).await).await);
    for (amount, token) in [(1, pending.token), (2, rejected.token), (5, first.token)] {
        denied(resume(amount, token).await, Reason::Approval);
    }
    assert_eq!(remaining(resume(3, first.token).await), Some(1));
    denied(resume(3, first.token).await, Reason::Approval);
    assert_eq!(remaining(resume(4, second.token).await), Some(0));
}

async fn a_refusal_for_quota_leaves_the_approval(bank: Bank) {
    let (tess, account) = (teller(), account());
    let send =
        async |amount| bank.enforce(&tess, account::Send, (&account, &transfer(amount))).await;
    let resume = async |amount, token| {
        bank.resume(&tess, account::Send, (&account, &transfer(amount)), token).await
    };
    let late = bank.approved(send(9).await).await;
    for amount in [1, 2] {
        resume(amount, bank.approved(send(amount).await).await.token).await.unwrap();
    }
    denied(resume(9, late.token).await, Reason::Limit);
    denied(send(3).await, Reason::Limit);

    bank.clock.advance("10m");
    assert_eq!(resume(9, late.token).await.unwrap().request, Some(late.id));
}

async fn informing_and_simulating_spend_nothing(bank: Bank) {
    let (tess, checks) = (teller(), [Check::new(report::Export, ())]);
    let is_open = async |at| bank.simulate(&tess, &checks, at).await.unwrap()[0].is_granted();
    for left in [2, 1, 0] {
        assert!(bank.inform(&tess, &checks).await.unwrap().can(report::Export, ()));
        assert!(is_open(permdock_tests::after(&bank.clock, 0)).await);
        assert_eq!(remaining(bank.enforce(&tess, report::Export, ()).await), Some(left));
    }
    assert!(is_open(permdock_tests::after(&bank.clock, 3600)).await);
    assert!(!is_open(permdock_tests::after(&bank.clock, 0)).await);
    assert!(!bank.inform(&tess, &checks).await.unwrap().can(report::Export, ()));
}

/// Starts 64 calls at once, half of them on a second handle.
async fn race<Call>(bank: &Bank, call: impl Fn(PermDock<All>, usize) -> Call) -> Vec<Enforced>
where
    Call: Future<Output = Enforced> + Send + 'static,
{
    let handles = [PermDock::clone(bank), bank.another(|builder| builder).await];
    let (start, mut calls) = (Arc::new(Barrier::new(64)), JoinSet::new());
    for n in 0..64 {
        let (start, call) = (start.clone(), call(handles[n % 2].clone(), n / 2));
        calls.spawn(async move {
            start.wait().await;
            call.await
        });
    }
    calls.join_all().await
}

async fn concurrent_calls_never_overspend(bank: Bank) {
    let results = race(&bank, |handle, n| async move {
        handle.enforce(&person(&n.to_string(), "acme", &["teller"]), report::Mail, ()).await
    });
    let (granted, refused): (Vec<_>, Vec<_>) = results.await.into_iter().partition(Result::is_ok);
    let mut left: Vec<_> = granted.into_iter().filter_map(remaining).collect();
    left.sort_unstable();
    assert_eq!(left, Vec::from_iter(0..10));
    refused.into_iter().for_each(|refusal| denied(refusal, Reason::Limit));
}

async fn concurrent_resumes_spend_approvals_and_quota_together(bank: Bank) {
    let mut requests = Vec::new();
    for amount in 0..4 {
        let ask = bank.enforce(&teller(), account::Send, (&account(), &transfer(amount))).await;
        requests.push(bank.approved(ask).await);
    }
    let results = race(&bank, |handle, n| {
        let (transfer, token) = (transfer(n as u64 % 4), requests[n % 4].token);
        async move { handle.resume(&teller(), account::Send, (&account(), &transfer), token).await }
    });
    let ran: Vec<_> = results.await.into_iter().filter_map(|result| result.ok()?.request).collect();
    assert!(ran.len() == 2 && ran[0] != ran[1], "{ran:?}");
    for request in requests {
        let request = bank.request(&teller(), request.id).await.unwrap();
        assert_eq!(request.status, Status::Approved);
        assert_eq!(request.consumed_at.is_some(), ran.contains(&request.id));
    }
}
