//! What each further part of the decision model costs, on one granted call that is repeated.

use std::hint::black_box;
use std::time::{Duration, SystemTime};

use permdock_approvals::{DecisionEvent, MemoryStore, PermDock, SqliteStore};
use permdock_core::prelude::*;
use permdock_core::{CustomRole, Report};

use crate::report::time;
use crate::timing::race;
use crate::{Result, runtime, scratch};

const CALLS: usize = 20_000;
const COMMITS: usize = 200;

pub struct User {
    id: u64,
    org: u64,
    roles: Vec<Role>,
}

#[derive(serde::Serialize)]
pub struct Ticket {
    id: u64,
    org: u64,
    team: u64,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Agent],
    ticket: Ticket {
        id: id,
        tenant: org,
        team: team,
        actions: [#[assignable(Agent)] Read, Refund, Reopen, Print, Export, Quote],
    },
}

#[policy]
fn tickets() {
    allow(ticket::Read).to(Role::Agent);
    allow(ticket::Refund).to(all_of([Role::Agent, assurance(amr("mfa").max_age("1h"))]));
    allow(ticket::Reopen).to(Role::Agent).valid_from("2020-01-01T00:00:00Z");
    allow(ticket::Print).to(Role::Agent).obligations("watermark");
    allow(ticket::Quote).to(Role::Agent).fields([id, team]);
    allow(ticket::Export).to(Role::Agent).limit(quota(1_000_000_000, "1h"));
}

const ORG: u64 = 7;
const TICKET: Ticket = Ticket { id: 48_213, org: ORG, team: 1_000 };

pub fn run() -> Result {
    checks()?;
    reports();
    enforcement()?;
    quotas()
}

fn user(roles: &[Role]) -> Subject {
    Subject::new(User { id: 1, org: ORG, roles: roles.to_vec() })
}

/// Only the last of the memberships is for the ticket's team.
fn in_teams(teams: u64) -> Subject {
    let of_team = |back| Membership::of(ORG).team(TICKET.team - back).roles([Role::Agent]);
    user(&[]).with_memberships((0..teams).rev().map(of_team))
}

fn granted(label: &str, subject: &Subject, check: impl Fn(&Subject, &Ticket) -> bool) {
    let mut repeat =
        || (0..CALLS).for_each(|_| assert!(check(black_box(subject), black_box(&TICKET))));
    time(label, race(CALLS, [&mut repeat])[0]);
}

fn checks() -> Result {
    let read = |subject: &Subject, row: &Ticket| subject.can(ticket::Read, row);
    let member = |membership| user(&[]).with_memberships([membership]);
    let (agent, membership) = (user(&[Role::Agent]), Membership::of(ORG).roles([Role::Agent]));
    let tomorrow = SystemTime::now() + Duration::from_secs(86_400);
    let triage = CustomRole::new(ORG, "triage", ["ticket.read"])?;
    let custom = member(Membership::of(ORG).roles(["triage"])).with_custom_roles([&triage]);
    let with_mfa = user(&[Role::Agent])
        .with_assurance(Assurance::new().amr(["pwd", "mfa"]).signed_in_at(SystemTime::now()));

    granted("can, a role of the principal", &agent, read);
    granted("can, a membership of the tenant", &member(membership.clone()), read);
    granted("can, a membership that expires", &member(membership.until(tomorrow)), read);
    granted("can, 3 team memberships", &in_teams(3), read);
    granted("can, 100 team memberships", &in_teams(100), read);
    granted("can, a custom role", &custom, read);
    granted("can, assurance with an age", &with_mfa, |who, row| who.can(ticket::Refund, row));
    granted("can, a validity window", &agent, |who, row| who.can(ticket::Reopen, row));
    granted("can, an obligation", &agent, |who, row| who.can(ticket::Print, row));
    Ok(())
}

fn reports() {
    let agent = user(&[Role::Agent]);
    granted("explain", &agent, |who, row| {
        matches!(black_box(who.explain(ticket::Read, row)).decision, Decision::Granted(_))
    });
    granted("a denial's report, with alternatives", &user(&[]), |who, row| {
        matches!(black_box(who.decide(ticket::Read, row).report()), Report::Denied { .. })
    });
    granted("decide_by_key", &agent, |who, row| {
        matches!(who.decide_by_key(black_box("ticket.read"), row), Report::Granted { .. })
    });
    let now = SystemTime::now();
    for batch in [10, 10_000] {
        let checks: Vec<_> = (0..batch).map(|_| Check::new(ticket::Read, &TICKET)).collect();
        let mut simulate =
            || (0..CALLS / batch).for_each(|_| drop(black_box(agent.simulate(&checks, now))));
        time(&format!("simulate, for each check of {batch}"), race(CALLS, [&mut simulate])[0]);
    }
}

fn enforcement() -> Result {
    let (runtime, agent) = (runtime()?, user(&[Role::Agent]));
    let plain = PermDock::<All>::new(MemoryStore::new());
    let log = |event: &DecisionEvent| Ok(serde_json::to_writer(std::io::sink(), event)?);
    let logging = PermDock::<All>::builder().store(MemoryStore::new()).sink(log).build()?;
    for (label, permdock) in [("enforce", &plain), ("enforce, with a sink", &logging)] {
        let read =
            async || permdock.enforce(black_box(&agent), ticket::Read, &TICKET).await.is_ok();
        let mut repeat = || {
            runtime.block_on(async {
                for _ in 0..CALLS {
                    assert!(read().await);
                }
            });
        };
        time(label, race(CALLS, [&mut repeat])[0]);
    }
    let clearance = runtime.block_on(plain.enforce(&agent, ticket::Quote, &TICKET))?;
    granted("redacting a row to its readable fields", &agent, |_, row| {
        black_box(clearance.fields().redact(row)).is_ok()
    });
    Ok(())
}

fn quotas() -> Result {
    let directory = scratch::empty_directory("quota")?;
    let url = format!("sqlite://{}", directory.join("quota.db").display());
    let runtime = runtime()?;
    let agent = user(&[Role::Agent]);

    for (store, calls, permdock) in [
        ("memory", CALLS, PermDock::<All>::new(MemoryStore::new())),
        ("SQLite", COMMITS, PermDock::new(runtime.block_on(SqliteStore::open(&url))?)),
    ] {
        let mut spend = || {
            runtime.block_on(async {
                for _ in 0..calls {
                    let cleared = permdock.enforce(&agent, ticket::Export, &TICKET).await;
                    assert!(cleared.is_ok_and(|clearance| clearance.quota().is_some()));
                }
            });
        };
        time(&format!("enforce with a quota, {store} store"), race(calls, [&mut spend])[0]);
    }
    Ok(())
}
