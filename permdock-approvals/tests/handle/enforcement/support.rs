//! Support staff enter a tenant by its consent.

use permdock_approvals::RequestError;
use permdock_core::{Activation, Actor, Membership, Reason};
use serde_json::json;

use crate::enforcement::bank::*;
use crate::enforcement::policy::{Subject, access, account};

on_each_store! {
    only_staff_ask_and_only_the_tenant_consents,
    support_access_needs_an_actor_and_expires,
    support_access_leads_to_nothing_more,
}

fn ticket() -> Activation {
    Activation::because("ticket 7").in_tenant("acme")
}

async fn consent(bank: &Bank) -> Membership {
    let (sam, ticket) = (staff("vendor"), ticket());
    let request = bank.approved(bank.enforce(&sam, access::Visit, &ticket).await).await;
    let clearance = bank.resume(&sam, access::Visit, &ticket, request.token).await.unwrap();
    clearance.elevation().cloned().unwrap()
}

fn attributed(subject: Subject) -> Subject {
    subject.with_actor(Actor::new("console", "desk")).with_all_scopes()
}

async fn only_staff_ask_and_only_the_tenant_consents(bank: Bank) {
    let (sam, ticket) = (staff("vendor"), ticket());
    let pretender = person("eve", "acme", &["support"]);
    denied(bank.enforce(&pretender, access::Visit, &ticket).await, Reason::UnknownRole);
    denied(
        bank.enforce(&sam, access::Visit, &Activation::because("ticket 7")).await,
        Reason::Validation,
    );

    let request = asked(bank.enforce(&sam, access::Visit, &ticket).await);
    for outsider in [person("val", "vendor", &["manager"]), person("gus", "globex", &["manager"])] {
        assert!(matches!(
            bank.approve(&outsider, request.id, None).await,
            Err(RequestError::NotFound)
        ));
    }
    assert!(matches!(
        bank.approve(&teller(), request.id, None).await,
        Err(RequestError::Ineligible(_))
    ));
    bank.approve(&manager(), request.id, None).await.unwrap();

    let elsewhere = ticket.clone().in_tenant("globex");
    assert!(bank.resume(&sam, access::Visit, &elsewhere, request.token).await.is_err());
    let clearance = bank.resume(&sam, access::Visit, &ticket, request.token).await.unwrap();
    let until = bank.clock.now().as_second() + 7200;
    let expected =
        json!({ "tenant": "acme", "roles": ["manager"], "until": until, "via": "support" });
    assert_eq!(json!(clearance.elevation()), expected);
}

async fn support_access_needs_an_actor_and_expires(bank: Bank) {
    let (sam, account) = (staff("acme").with_elevations([consent(&bank).await]), account());
    denied(bank.enforce(&sam, account::Read, &account).await, Reason::ActorRequired);
    let sam = attributed(sam);
    bank.clock.advance("7199s");
    bank.enforce(&sam, account::Read, &account).await.unwrap();
    bank.clock.advance("1s");
    denied(bank.enforce(&sam, account::Read, &account).await, Reason::ExpiredMembership);
}

async fn support_access_leads_to_nothing_more(bank: Bank) {
    let sam = staff("acme").with_memberships([consent(&bank).await]);
    let activation = Activation::because("curious");
    denied(bank.enforce(&attributed(sam.clone()), access::Audit, &activation).await, Reason::Scope);

    let request = asked(bank.enforce(&teller(), access::Administer, &activation).await);
    for sam in [sam.clone(), attributed(sam)] {
        assert!(matches!(bank.approve(&sam, request.id, None).await, Err(RequestError::NotFound)));
        assert!(matches!(bank.request(&sam, request.id).await, Err(RequestError::NotFound)));
    }
}
