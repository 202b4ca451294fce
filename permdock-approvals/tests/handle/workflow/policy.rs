//! One permission for each kind of approval.

use permdock_core::prelude::*;
use serde::Serialize;

pub struct User {
    pub id: String,
    pub org: &'static str,
    pub roles: Vec<&'static str>,
}

pub struct Report {
    pub id: u32,
}

pub struct Team {
    pub id: u32,
}

#[derive(Clone)]
pub struct Claim {
    pub id: u32,
    pub org: &'static str,
    pub revision: u32,
    pub amount: i128,
    pub author: &'static str,
    pub checker: Option<&'static str>,
    pub editors: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct Route {
    pub to: &'static str,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Clerk, Manager, Finance, Legal, Cfo, Auditor, Admin: Clerk],

    team: Team { id: id, tenant: none, relations: [Lead] },
    report: Report { id: id, tenant: none, links: [team: team] },
    claim: Claim {
        id: id,
        tenant: org,
        version: revision,
        links: [report: report],
        relations: [Sponsor, Checker = row.checker],
        actions: [
            Read, Pay, Release, Confirm, Prompt, Board, Chain, Chains, Twice, Merged, Escalated,
            Checked, Either, Strong, Held, Sponsored, Led, Prepared, Touched, Inherited, Modelled(Route),
            #[tenant_rules(amount, input.to)] Send(Route),
            #[tenant_rules(amount)] Wire,
        ],
    },
    books { collection: [Audit, #[assignable(Finance)] Review] },
}

#[policy]
fn rules() {
    allow(claim::All).to(any_of([Role::Admin, Role::Clerk]));
    allow(books::Audit).to(Role::Auditor);
    allow(books::Review).to(Role::Finance);

    ask(claim::Pay).approval(by(Role::Finance).show([amount]));
    ask(claim::Release).approval(
        by(Role::Finance).quorum(2).ttl("30m").escalate("10m", Role::Cfo).stale_on(ResourceChange),
    );
    ask(claim::Confirm).approval(human().distinct(false));
    ask(claim::Prompt).approval(by(Role::Finance).use_within("10m"));
    allow(claim::Inherited).to(Role::Clerk).approval(by(Role::Finance));

    ask(claim::Board).approval(all([
        by(Role::Manager),
        by(Role::Finance).quorum(2),
        by(Role::Legal),
    ]));
    ask(claim::Chain).approval(sequential([
        by(Role::Manager),
        by(Role::Finance).quorum(2),
        by(Role::Legal),
    ]));
    ask(claim::Chains).approval(sequential([by(Role::Finance), by(Role::Legal)]));
    ask(claim::Chains).approval(sequential([by(Role::Manager), by(Role::Cfo)]));
    ask(claim::Twice).approval(all([by(Role::Finance), by(Role::Finance)]));
    ask(claim::Merged).approval(sequential([by(Role::Manager), by(Role::Finance)]));
    ask(claim::Merged).approval(by(Role::Finance).quorum(2).ttl("20m"));
    ask(claim::Escalated).approval(
        sequential([by(Role::Manager).escalate("5m", Role::Legal), by(Role::Finance)])
            .escalate("20m", Role::Cfo),
    );

    ask(claim::Either).approval(by(any_of([user("zoe"), all_of([Role::Finance, Role::Legal])])));
    ask(claim::Strong).approval(by(all_of([Role::Finance, assurance(amr("mfa").max_age("5m"))])));
    ask(claim::Held).approval(by(holder(books::Review)).quorum(2));
    ask(claim::Sponsored).approval(by(relation(claim::Sponsor)));
    ask(claim::Checked).approval(by(relation(claim::Checker)));
    ask(claim::Led).approval(by(relation(team::Lead).through([report, team])));
    ask(claim::Prepared).approval(by(Role::Finance).except(|claim| claim.author));
    ask(claim::Touched)
        .approval(by(Role::Finance).except(|claim| [claim.author, claim.checker, claim.editors]));

    ask(claim::Modelled).approval(
        by(Role::Finance)
            .quorum(2)
            .ttl("30m")
            .escalate("10m", Role::Cfo)
            .use_within("10m")
            .stale_on(ResourceChange)
            .except(|claim| claim.author),
    );

    ask(claim::Wire).named("wires").approval(by(Role::Finance).quorum(2).distinct(false));
    allow(claim::Wire).to(Role::Cfo).waives("wires");
}

pub fn claim(id: u32) -> Claim {
    let editors = Vec::new();
    Claim { id, org: "acme", revision: 1, amount: 500, author: "pat", checker: None, editors }
}

pub fn member(org: &'static str, id: &str, roles: &[&'static str]) -> Subject {
    Subject::new(User { id: id.to_owned(), org, roles: roles.to_vec() }).human()
}

pub fn person(id: &str, roles: &[&'static str]) -> Subject {
    member("acme", id, roles)
}

pub fn alice() -> Subject {
    person("alice", &["clerk"])
}

pub fn finance(id: &str) -> Subject {
    person(id, &["finance"])
}

pub fn through(agent: &str, subject: Subject) -> Subject {
    subject.with_actor(Actor::agent(agent)).with_all_scopes()
}
