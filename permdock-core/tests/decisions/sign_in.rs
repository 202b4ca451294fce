//! Assurance: the class, the methods and the age of a sign-in.

use permdock_core::prelude::*;
use serde_json::json;

use crate::support::{DOC, Doc, User, json, said, said_at, second, user};

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Admin],
    doc: Doc { id: id, actions: [Sign, Seal, Burn] },
}

#[policy]
fn docs() {
    allow(doc::Sign).to(assurance(acr(["silver", "gold"])));
    allow(doc::Seal).to(assurance(amr(["pwd", "otp"])));
    allow(doc::Burn)
        .to(all_of([Role::Admin, assurance(acr("gold").amr("hwk").max_age("5m"))]))
        .when(|doc, _| !doc.locked);
}

const STEP_UP: &str = "admin: insufficient-user-authentication";

fn admin(assurance: Assurance) -> Subject {
    Subject::new(user(&["admin"])).with_assurance(assurance)
}

fn strong() -> Assurance {
    Assurance::new().acr("gold").amr(["hwk"])
}

#[test]
fn one_class_is_enough_and_every_method_is_needed() {
    let signs = |class| admin(Assurance::new().acr(class)).can(doc::Sign, &DOC);
    assert_eq!(["silver", "gold", "Gold", ""].map(signs), [true, true, false, false]);
    let seals =
        |methods: &[&str]| admin(Assurance::new().amr(methods.to_vec())).can(doc::Seal, &DOC);
    assert!(seals(&["otp", "sms", "pwd"]));
    assert!(!seals(&["pwd", "pwd"]) && !seals(&[]));
}

#[test]
fn a_sign_in_is_recent_through_its_last_second_and_not_from_the_future() {
    let ann = admin(strong().signed_in_at(second(1_000)));
    let burn = |now| said_at(&ann, Check::new(doc::Burn, &DOC), now);
    assert_eq!([700, 1_000, 1_300].map(burn), ["granted"; 3]);
    assert_eq!([699, 1_301].map(burn), [STEP_UP; 2]);
}

#[test]
fn what_is_not_stated_meets_nothing() {
    assert_eq!(said(admin(strong()).decide(doc::Burn, &DOC)), STEP_UP);
    assert_eq!(
        json(Subject::new(user(&["admin"])).decide(doc::Burn, &DOC))["denials"][0]["detail"],
        json!({ "acrValues": ["gold"], "amrValues": ["hwk"], "maxAge": 300 })
    );
    let nobody = Subject::anonymous().with_assurance(strong());
    assert_eq!(said(nobody.decide(doc::Sign, &DOC)), "anonymous");
}

#[test]
fn no_step_up_is_offered_that_would_not_grant() {
    assert_eq!(said(Subject::new(user(&[])).decide(doc::Burn, &DOC)), "no-grant");
    let locked = Doc { locked: true, ..DOC };
    assert_eq!(said(admin(Assurance::new()).decide(doc::Burn, &locked)), "admin: condition");
}
