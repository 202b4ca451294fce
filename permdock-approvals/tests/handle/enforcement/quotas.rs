//! Which quota a call counts against, and how far it goes.

use permdock_core::{Actor, Obligation, Reason};

use crate::enforcement::bank::*;
use crate::enforcement::policy::{account, report};

on_each_store! {
    a_hard_quota_ends_with_its_window,
    a_soft_quota_warns_and_goes_on,
    each_principal_and_permission_has_its_own_count,
    a_tenant_shares_its_count,
    the_most_generous_allow_governs,
    an_unlimited_allow_frees_the_call,
    an_unlimited_allow_does_not_stretch_a_waiver,
    an_unlimited_allow_does_not_stretch_the_glass,
    a_validity_window_follows_the_handles_clock,
}

async fn a_hard_quota_ends_with_its_window(bank: Bank) {
    let (tess, start) = (teller(), bank.clock.now().as_second());
    let export = || bank.enforce(&tess, report::Export, ());
    bank.clock.advance("59m");
    for left in [2, 1, 0] {
        let quota = export().await.unwrap().quota().unwrap();
        assert_eq!((quota.remaining, quota.resets_at), (left, start + 3600));
    }
    bank.clock.advance("59s");
    denied(export().await, Reason::Limit);
    bank.clock.advance("1s");
    assert_eq!(remaining(export().await), Some(2));

    // An instance whose clock lags must not start the count afresh.
    bank.clock.advance("-1s");
    assert_eq!(remaining(export().await), Some(1));
    bank.clock.advance("1s");
    assert_eq!(remaining(export().await), Some(0));
}

async fn a_soft_quota_warns_and_goes_on(bank: Bank) {
    let tess = teller();
    let search = || bank.enforce(&tess, report::Search, ());
    for expected in [&[][..], &["near-limit"], &["near-limit"], &["over-limit"], &["over-limit"]] {
        assert_eq!(owed(search().await), expected);
    }
    assert_eq!(remaining(search().await), Some(0));
    bank.clock.advance("1h");
    assert!(owed(search().await).is_empty());
}

async fn each_principal_and_permission_has_its_own_count(bank: Bank) {
    let agent = teller().with_actor(Actor::agent("bot")).with_all_scopes();
    for (subject, left) in [
        (teller(), 2),
        (agent, 1),
        (person("tom", "acme", &["teller"]), 2),
        (person("tess", "globex", &["teller"]), 2),
    ] {
        assert_eq!(remaining(bank.enforce(&subject, report::Export, ()).await), Some(left));
    }
    assert_eq!(remaining(bank.enforce(&teller(), report::Print, ()).await), Some(2));
}

async fn a_tenant_shares_its_count(bank: Bank) {
    for (id, org, left) in [("tess", "acme", 9), ("tom", "acme", 8), ("tess", "globex", 9)] {
        let subject = person(id, org, &["teller"]);
        assert_eq!(remaining(bank.enforce(&subject, report::Mail, ()).await), Some(left));
    }
}

async fn the_most_generous_allow_governs(bank: Bank) {
    for left in (0..5).rev() {
        assert_eq!(remaining(bank.enforce(&senior(), report::Export, ()).await), Some(left));
    }
    denied(bank.enforce(&senior(), report::Export, ()).await, Reason::Limit);
    let demoted = person("sena", "acme", &["teller"]);
    denied(bank.enforce(&demoted, report::Export, ()).await, Reason::Limit);

    // Three an hour is more than four a day.
    assert_eq!(remaining(bank.enforce(&senior(), report::Scan, ()).await), Some(2));
}

async fn an_unlimited_allow_frees_the_call(bank: Bank) {
    let both = person("tess", "acme", &["teller", "manager"]);
    for _ in 0..4 {
        assert_eq!(remaining(bank.enforce(&both, report::Export, ()).await), None);
    }
    assert_eq!(remaining(bank.enforce(&teller(), report::Export, ()).await), Some(2));
}

async fn an_unlimited_allow_does_not_stretch_a_waiver(bank: Bank) {
    let wire = async |amount| {
        bank.enforce(&senior(), account::Wire, (&account(), &transfer(amount))).await
    };
    assert_eq!(remaining(wire(100).await), None);
    assert_eq!(remaining(wire(101).await), Some(0));
    denied(wire(101).await, Reason::Limit);
    assert_eq!(remaining(wire(100).await), None);
}

async fn an_unlimited_allow_does_not_stretch_the_glass(bank: Bank) {
    denied(bank.enforce(&teller(), account::Read, &sealed()).await, Reason::Deny);
    let tess = teller().break_glass("fraud", "case 12");
    assert_eq!(remaining(bank.enforce(&tess, account::Read, &account()).await), None);

    let clearance = bank.enforce(&tess, account::Read, &sealed()).await.unwrap();
    let justify = Obligation::Justify { reason: "case 12".into() };
    assert_eq!(clearance.obligations(), [Obligation::Review, justify]);
    denied(bank.enforce(&tess, account::Read, &sealed()).await, Reason::Limit);
}

async fn a_validity_window_follows_the_handles_clock(bank: Bank) {
    for (step, is_open) in [("3599s", false), ("1s", true), ("3599s", true), ("1s", false)] {
        bank.clock.advance(step);
        match bank.enforce(&teller(), report::Preview, ()).await {
            enforced if is_open => _ = enforced.unwrap(),
            enforced => denied(enforced, Reason::InactiveGrant),
        }
    }
}
