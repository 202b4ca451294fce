//! Taking up a role for a while.

use std::time::Duration;

use permdock_core::{Activation, Membership, Reason, Via};
use serde_json::json;

use crate::enforcement::bank::*;
use crate::enforcement::policy::{Account, access, account};

on_each_store! {
    an_activation_needs_a_reason_and_a_duration_in_range,
    without_an_approval_the_membership_comes_at_once,
    an_approved_activation_runs_from_its_resume,
    an_activated_role_stays_in_its_tenant_and_needs_a_member,
}

async fn an_activation_needs_a_reason_and_a_duration_in_range(bank: Bank) {
    let because = || Activation::because("year end");
    for (activation, reason) in [
        (Activation::because(" \n"), Reason::ReasonRequired),
        (Activation::because("é".repeat(2001)), Reason::Validation),
        (because().lasting(Duration::from_millis(999)), Reason::Validation),
        (because().lasting(Duration::from_secs(3601)), Reason::Validation),
        (because().lasting(Duration::MAX), Reason::Validation),
        (because().in_tenant("globex"), Reason::Validation),
    ] {
        denied(bank.enforce(&teller(), access::Audit, &activation).await, reason);
        denied(bank.enforce(&teller(), access::Administer, &activation).await, reason);
    }
    denied(
        bank.enforce(&person("nick", "acme", &[]), access::Audit, &because()).await,
        Reason::NoGrant,
    );
    bank.enforce(&teller(), access::Audit, &Activation::because("é".repeat(2000))).await.unwrap();
}

async fn without_an_approval_the_membership_comes_at_once(bank: Bank) {
    let longest = Activation::because("year end");
    for (activation, seconds) in
        [(longest.clone(), 3600), (longest.lasting(Duration::from_secs(60)), 60)]
    {
        let clearance = bank.enforce(&teller(), access::Audit, &activation).await.unwrap();
        let until = bank.clock.now().as_second() + seconds;
        let expected =
            json!({ "tenant": "acme", "roles": ["auditor"], "until": until, "via": "elevated" });
        assert_eq!((json!(clearance.elevation()), clearance.request), (expected, None));
    }
    let ordinary = bank.enforce(&teller(), account::Read, &account()).await.unwrap();
    assert_eq!(ordinary.elevation(), None);
}

async fn an_approved_activation_runs_from_its_resume(bank: Bank) {
    let (tess, account, activation) = (teller(), account(), Activation::because("duplicate"));
    let request = bank.approved(bank.enforce(&tess, access::Administer, &activation).await).await;
    assert_eq!(
        json!(request.summary),
        json!({ "justification": "duplicate", "role": "admin", "seconds": 1800 })
    );
    bank.clock.advance("20m");
    let resume = || bank.resume(&tess, access::Administer, &activation, request.token);
    let membership = resume().await.unwrap().elevation().cloned();
    denied(resume().await, Reason::Approval);

    // Nothing is held until the app hands the membership back.
    denied(bank.enforce(&tess, account::Close, &account).await, Reason::NoGrant);
    let admin = teller().with_elevations(membership);
    bank.clock.advance("1799s");
    bank.enforce(&admin, account::Close, &account).await.unwrap();
    bank.clock.advance("1s");
    denied(bank.enforce(&admin, account::Close, &account).await, Reason::ExpiredMembership);
    bank.enforce(&admin, account::Read, &account).await.unwrap();
}

async fn an_activated_role_stays_in_its_tenant_and_needs_a_member(bank: Bank) {
    let member = Membership::of("acme").roles(["teller"]);
    let tess = |memberships: &[Membership]| {
        person("tess", "acme", &[]).with_memberships(memberships.to_vec())
    };
    let activation = Activation::because("year end");
    let clearance = bank.enforce(&tess(&[member]), access::Audit, &activation).await.unwrap();
    let auditor = clearance.elevation().cloned().unwrap();
    assert_eq!(auditor.via, Some(Via::Elevated));

    let (account, foreign) = (account(), Account { org: "globex", ..account() });
    bank.enforce(&tess(&[Membership::of("acme"), auditor.clone()]), account::Read, &account)
        .await
        .unwrap();
    let abroad = person("tess", "globex", &[]).with_elevations([auditor.clone()]);
    denied(bank.enforce(&abroad, account::Read, &foreign).await, Reason::NoGrant);
    denied(bank.enforce(&tess(&[auditor]), account::Read, &account).await, Reason::NoMembership);
}
