//! Everything but the condition: who a rule is for, where, when, and what sets it aside.

use std::time::{Duration, SystemTime};

use fastrand::Rng;
use permdock_core::prelude::*;
use permdock_core::{CustomRole, sql_filter};

use crate::model::{Item, ORGS, Status, User, give_up, key, maybe, pick, several, user};
use crate::table::Table;

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles, global_roles: staff, plans: plans },
    roles: [Viewer, Editor: Viewer, Admin: Editor, Intern],
    global_roles: [Support: Viewer],
    plans: [Free, Pro: Free],
    item: Item {
        id: id,
        tenant: org,
        team: team,
        actions: [#[read_only] Read, #[assignable(Editor)] Edit, Publish, Peek, Rescue],
        relations: [Owner = row.owner, Involved = Owner | row.helper],
    },
}

#[policy]
fn rules() {
    allow(All).to(Role::Admin);
    deny(All).when(|_, user| user.size == 7 && user.id == 0 && give_up()).to(authenticated());
    deny(item::All).to(Role::Intern).when(|item, _| item.rank > Some(1));

    allow(item::Read).to(Role::Viewer).fields([name]);
    allow(item::Read).to(anyone()).when(|item, _| item.status == Status::Open);
    allow(item::Read).to(relation(item::Involved));
    deny(item::Read)
        .to(plan(Plan::Pro))
        .when(|item, _| item.locked)
        .valid_from("2001-01-01T00:00:00Z");
    deny(item::Read).valid_until("2001-01-01T00:00:00Z");

    allow(item::Edit).to(Role::Editor).when(|item, _| !item.locked);
    allow(item::Edit)
        .to(any_of([all_of([relation(item::Owner), plan(Plan::Free)]), assurance(amr("otp"))]));
    deny(item::Edit)
        .to(all_of([Role::Viewer, relation(item::Involved)]))
        .when(|item, _| item.checked == Some(false));

    allow(item::Publish).to(Role::Viewer);
    allow(item::Publish)
        .to(Role::Intern)
        .when(|item, _| item.locked)
        .approval(human())
        .named("intern");
    ask(item::Publish)
        .when(|item, user| item.rank >= user.rank)
        .approval(by(Role::Admin))
        .named("high");
    allow(item::Publish)
        .to(Role::Editor)
        .when(|item, _| item.note.is_some())
        .waives(["high", "intern"]);

    allow(item::Peek).to(anyone()).when(|item, _| item.owner > 0);
    allow(item::Peek).to(anyone()).when(|item, user| item.locked || user.id > 1);
    deny(item::Peek)
        .to(authenticated())
        .when(|item, user| item.owner == 1 && item.rank == user.rank);

    allow(item::Rescue).to(anyone());
    deny(item::Rescue).when(|item, user| item.locked && user.id < 3).named("sealed");
    break_glass(item::Rescue)
        .to(Role::Viewer)
        .when(|item, _| item.helper.is_some())
        .purposes("fire")
        .lifts("sealed");
}

fn role(rng: &mut Rng) -> &'static str {
    pick(rng, &["viewer", "viewer", "editor", "admin", "intern", "proofreader", "support"])
}

fn membership(rng: &mut Rng, org: &str) -> Membership {
    let mut one =
        Membership::of(org).roles([role(rng)]).seats(maybe(rng, |rng| pick(rng, &["free", "pro"])));
    if rng.bool() {
        // A spelling that parses, and that no row prints, names no team.
        let team = key(rng).to_string();
        one = one.team(if rng.u8(..5) == 0 { team.to_uppercase() } else { team });
    }
    if rng.u8(..3) == 0 {
        let id = rng.i64(0..300).to_string();
        one = one.row(item::All, pick(rng, &[&*id, &*id, &*id, "007", "seven"]));
    }
    match rng.u8(..8) {
        0 => one.until(SystemTime::UNIX_EPOCH),
        1 => one.until(SystemTime::now() + Duration::from_secs(86_400)),
        _ => one,
    }
}

fn subject(rng: &mut Rng) -> Subject {
    if rng.u8(..20) == 0 {
        return Subject::anonymous();
    }
    let user = User {
        roles: if rng.bool() { several(rng, role) } else { Vec::new() },
        staff: Vec::from_iter((rng.u8(..6) == 0).then_some("support")),
        plans: several(rng, |rng| pick(rng, &["free", "pro", "none"])),
        ..user(rng)
    };
    let org = user.org.clone().unwrap_or(ORGS[0].to_owned());
    let mut subject = Subject::new(user);
    if rng.bool() {
        subject = subject
            .with_memberships(Vec::from_iter((0..rng.u8(..7)).map(|_| membership(rng, &org))));
    }
    if rng.bool() {
        subject = subject
            .with_custom_roles([&CustomRole::new(org, "proofreader", ["item.edit"]).unwrap()]);
    }
    match rng.u8(..16) {
        0 => subject.with_scopes(["item:edit"]),
        1 => subject.read_only(),
        2..5 => subject.with_assurance(Assurance::new().amr(["otp"])),
        5..10 => subject.break_glass(pick(rng, &["fire", "fire", "boredom"]), "smoke"),
        _ => subject,
    }
}

/// How many of the permissions selected some rows and not others.
async fn agree(table: &Table, subject: &Subject, seed: u64) -> usize {
    macro_rules! each {
        ($($action:ident)*) => {[$({
            let filter = sql_filter!(item::$action, "i", { owner: "owner_id" });
            let condition = filter.condition(subject, table.dialect).unwrap();
            table.agrees(condition, |row| subject.can(item::$action, row), (item::$action, seed, subject)).await
        }),*]};
    }
    each!(Read Edit Publish Peek Rescue).into_iter().filter(|told_apart| *told_apart).count()
}

pub async fn every_kind_of_rule_and_subject_agrees(table: &Table) {
    let mut told_apart = 0;
    for seed in 0..400 {
        told_apart += agree(table, &subject(&mut Rng::with_seed(seed)), seed).await;
    }
    assert!(told_apart > 1_000, "only {told_apart} filters told rows apart");
}

pub async fn thousands_of_row_memberships_agree(table: &Table) {
    let user = User { org: Some("acme".into()), ..user(&mut Rng::with_seed(0)) };
    let shared = (0..2_400)
        .map(|n| Membership::of("acme").row(item::All, n * 3).roles([["viewer", "editor"][n % 2]]));
    assert!(agree(table, &Subject::new(user).with_memberships(shared), 0).await >= 3);
}
