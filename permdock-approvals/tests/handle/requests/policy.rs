//! One permission for each kind of approval, and the people who use them.

use permdock_core::prelude::*;
use serde::Serialize;

#[derive(Clone)]
pub struct User {
    pub id: String,
    pub issuer: Option<&'static str>,
    pub org: Option<&'static str>,
    pub roles: Vec<Role>,
    pub staff: Vec<Role>,
}

#[derive(Clone)]
pub struct Bill {
    pub id: u32,
    pub org: &'static str,
    pub revision: u32,
    pub amount: i128,
    pub payee: String,
    pub frozen: bool,
}

#[derive(Clone, Serialize)]
pub struct Refund {
    pub amount: u64,
    pub card: &'static str,
}

define_permissions! {
    principal: User { id: id, issuer: issuer, tenant: org, roles: roles, global_roles: staff },
    roles: [Clerk, Finance, Controller: Finance, Legal, Cfo],
    global_roles: [Operator],
    approval_window: "2h",

    bill: Bill {
        id: id,
        tenant: org,
        version: revision,
        actions: [Release, Pay, Adjust(Refund), Confirm, Sign, Staged, Crowd],
    },
    refund { collection: [Create(Refund)] },
}

#[policy]
fn rules() {
    allow([bill::All, refund::All]).to(any_of([Role::Clerk, Role::Operator]));
    deny(bill::All).when(|bill, _| bill.frozen).named("frozen");

    ask(bill::Release).approval(
        by(Role::Finance).quorum(2).ttl("30m").escalate("10m", Role::Cfo).stale_on(ResourceChange),
    );
    ask(bill::Pay).approval(by(Role::Finance).show([amount, payee]));
    ask(bill::Adjust).approval(human().show([amount, input.amount]));
    ask(bill::Confirm).approval(human().distinct(false));
    ask(bill::Sign).approval(by(any_of([user("bob"), user("zoe").issuer("partner")])));
    ask(bill::Staged).approval(by(Role::Finance).quorum(2));
    ask(bill::Staged).approval(by(Role::Legal));
    ask(bill::Crowd).approval(by(Role::Finance).quorum(12));

    ask(refund::Create).when(|refund, _| refund.amount > 100).approval(human().show([amount]));
}

pub const REFUND: Refund = Refund { amount: 500, card: "4111-1111" };

pub fn bill() -> Bill {
    Bill { id: 7, org: "acme", revision: 1, amount: 500, payee: "Initech".into(), frozen: false }
}

pub fn user(id: &str, roles: &[Role]) -> User {
    let (id, roles) = (id.to_owned(), roles.to_vec());
    User { id, issuer: Some("sso"), org: Some("acme"), roles, staff: Vec::new() }
}

pub fn person(id: &str, roles: &[Role]) -> Subject {
    Subject::new(user(id, roles)).human()
}

pub fn alice() -> Subject {
    person("alice", &[Role::Clerk])
}

pub fn finance(id: &str) -> Subject {
    person(id, &[Role::Finance])
}

pub fn in_org(org: Option<&'static str>, subject: Subject) -> Subject {
    Subject::new(User { org, ..subject.principal().cloned().unwrap() }).human()
}

pub fn from_issuer(issuer: Option<&'static str>, subject: Subject) -> Subject {
    Subject::new(User { issuer, ..subject.principal().cloned().unwrap() }).human()
}

pub fn through(agent: &str, subject: Subject) -> Subject {
    subject.with_actor(Actor::agent(agent)).with_all_scopes()
}
