//! What each further part of the decision model costs, on one granted call that is repeated.

use std::fs;
use std::hint::black_box;
use std::time::{Duration, SystemTime};

use permdock_approvals::{MemoryStore, PermDock, SqliteStore};
use permdock_core::CustomRole;
use permdock_core::prelude::*;

use crate::report::time;
use crate::timing::race;
use crate::{Result, scratch};

const CALLS: usize = 20_000;
const COMMITS: usize = 200;
const BATCH: usize = 100;

pub struct User {
    id: u64,
    org: u64,
    roles: Vec<Role>,
}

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
        actions: [#[assignable(Agent)] Read, Refund, Reopen, Print, Export],
    },
}

#[policy]
fn tickets() {
    allow(ticket::Read).to(Role::Agent);
    allow(ticket::Refund).to(all_of([Role::Agent, assurance(amr("mfa").max_age("1h"))]));
    allow(ticket::Reopen).to(Role::Agent).valid_from("2020-01-01T00:00:00Z");
    allow(ticket::Print).to(Role::Agent).obligations("watermark");
    allow(ticket::Export).to(Role::Agent).limit(quota(1_000_000_000, "1h"));
}

const ORG: u64 = 7;
const TICKET: Ticket = Ticket { id: 48_213, org: ORG, team: 1_000 };

pub fn run() -> Result {
    checks()?;
    reports();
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
    let checks: Vec<_> = (0..BATCH).map(|_| Check::new(ticket::Read, &TICKET)).collect();
    let now = SystemTime::now();
    let mut simulate =
        || (0..CALLS / BATCH).for_each(|_| drop(black_box(agent.simulate(&checks, now))));
    time("simulate, for each check of 100", race(CALLS, [&mut simulate])[0]);
}

fn quotas() -> Result {
    let directory = scratch::directory("quota")?;
    fs::remove_dir_all(&directory)?;
    fs::create_dir(&directory)?;
    let url = format!("sqlite://{}", directory.join("quota.db").display());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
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
