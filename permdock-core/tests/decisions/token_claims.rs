//! An identity provider's claims become a subject.

use std::time::SystemTime;

use permdock_core::TokenClaims;
use permdock_core::prelude::*;
use serde_json::{Value, json};

pub struct User {
    id: String,
}

define_permissions! {
    principal: User { id: id },
    bill { collection: [#[scope = "read:bills"] List, #[scope = "read:bills"] Count, Export] },
}

#[policy]
fn bills() {
    allow([bill::List, bill::Count]).to(authenticated());
    allow(bill::Export).to(assurance(acr("gold").amr("otp").max_age("5m")));
}

fn bearer(mut claims: Value) -> Subject {
    (claims["iss"], claims["sub"]) = (json!("us"), json!("ann"));
    let claims: TokenClaims = serde_json::from_value(claims).unwrap();
    claims.subject(User { id: claims.sub.clone() })
}

#[test]
fn only_the_providers_name_for_a_scope_counts() {
    for claims in [json!({ "scope": "openid read:bills" }), json!({ "scp": ["read:bills"] })] {
        let ann = bearer(claims);
        assert!(ann.can(bill::List, ()) && ann.can(bill::Count, ()));
    }
    for claims in [json!({}), json!({ "scope": null }), json!({ "scope": "bill:list" })] {
        assert!(!bearer(claims).can(bill::List, ()));
    }
}

#[test]
fn the_sign_in_is_as_strong_and_as_recent_as_the_token_says() {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let strong = json!({ "scope": "bill:export", "acr": "gold", "amr": ["otp"], "auth_time": now });
    assert!(bearer(strong.clone()).can(bill::Export, ()));
    let flaws = [("acr", json!("tin")), ("amr", json!([])), ("auth_time", json!(now - 900))];
    let odd_times = [json!(-1), json!(1e300), json!(null)].map(|time| ("auth_time", time));
    for (claim, value) in flaws.into_iter().chain(odd_times) {
        let mut claims = strong.clone();
        claims[claim] = value;
        assert!(!bearer(claims).can(bill::Export, ()), "{claim}");
    }
}

#[test]
fn nobody_is_human_by_default_and_never_with_an_actor() {
    assert!(!bearer(json!({})).is_human() && bearer(json!({})).human().is_human());
    assert!(!bearer(json!({ "act": { "sub": "bot" } })).human().is_human());
}
