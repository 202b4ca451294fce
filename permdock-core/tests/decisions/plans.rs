//! Plans, from the principal or from a seat.

use permdock_core::prelude::*;
use serde_json::json;

use crate::support::{json, said, said_at, second};

pub struct Customer {
    id: u32,
    org: &'static str,
    roles: Vec<&'static str>,
    plan: Option<&'static str>,
}

pub struct Chart {
    id: u32,
    org: &'static str,
    rows: u32,
}

define_permissions! {
    principal: Customer { id: id, tenant: org, roles: roles, plans: plan },
    roles: [Analyst, Manager],
    plans: [Free, Pro: Free, Scale: Pro],
    chart: Chart { id: id, tenant: org, actions: [Export, Share, Upsell] },
}

#[policy]
fn charts() {
    allow(chart::Export)
        .to(all_of([Role::Analyst, plan(Plan::Pro)]))
        .when(|chart, _| chart.rows > 0);
    deny(chart::Export).when(|chart, _| chart.rows > 100).named("huge");
    allow(chart::Share).to(all_of([any_of([Role::Analyst, Role::Manager]), plan(Plan::Scale)]));
    allow(chart::Upsell).to(authenticated());
    deny(chart::Upsell).to(plan(Plan::Pro));
}

const CHART: Chart = Chart { id: 1, org: "acme", rows: 5 };

fn on(plan: Option<&'static str>, roles: &[&'static str]) -> Subject {
    Subject::new(Customer { id: 1, org: "acme", roles: roles.to_vec(), plan })
}

#[test]
fn a_plan_holds_those_that_it_inherits() {
    let export = |plan| said(on(plan, &["analyst"]).decide(chart::Export, &CHART));
    assert_eq!([export(Some("pro")), export(Some("scale"))], ["granted"; 2]);
    for plan in [Some("free"), Some("platinum"), None] {
        assert_eq!(export(plan), "analyst: not-entitled (pro)");
    }
}

#[test]
fn each_missing_plan_is_named_once() {
    assert_eq!(
        json(on(None, &["analyst", "manager"]).decide(chart::Share, &CHART))["denials"],
        json!([{ "role": "analyst", "reason": "not-entitled", "detail": { "plans": ["scale"] } }])
    );
}

#[test]
fn no_upgrade_is_offered_that_would_not_grant() {
    let export = |subject: Subject, chart| said(subject.decide(chart::Export, &chart));
    let analyst = || on(Some("free"), &["analyst"]);
    assert_eq!(export(on(Some("free"), &["manager"]), CHART), "manager: no-grant");
    assert_eq!(export(analyst(), Chart { rows: 0, ..CHART }), "analyst: condition");
    assert_eq!(export(analyst(), Chart { rows: 101, ..CHART }), "deny 'huge'");
    assert_eq!(export(analyst(), Chart { org: "globex", ..CHART }), "analyst: tenant-mismatch");
    assert_eq!(export(analyst().with_scopes(["chart:share"]), CHART), "not-delegated");
}

#[test]
fn roles_and_plans_do_not_stand_in_for_each_other() {
    assert!(!on(None, &["analyst", "pro"]).can(chart::Export, &CHART));
    assert!(!on(Some("analyst"), &["pro"]).can(chart::Export, &CHART));
    let swapped = Membership::of("acme").roles(["pro"]).seats(["analyst"]);
    assert!(!on(Some("pro"), &[]).with_memberships([swapped]).can(chart::Export, &CHART));
}

#[test]
fn a_seat_counts_in_its_tenant_while_its_membership_lasts() {
    let ann = on(Some("free"), &[]).with_memberships([
        Membership::of("acme").roles(["analyst"]),
        Membership::of("acme").seats([Plan::Pro]).until(second(50)),
        Membership::of("globex").seats([Plan::Scale]),
    ]);
    assert_eq!(said_at(&ann, Check::new(chart::Export, &CHART), 49), "granted");
    assert_eq!(said_at(&ann, Check::new(chart::Export, &CHART), 50), "analyst: not-entitled (pro)");
}

#[test]
fn a_deny_for_a_plan_is_for_its_holders_only() {
    assert!(on(Some("free"), &[]).can(chart::Upsell, &CHART));
    assert_eq!(said(on(Some("scale"), &[]).decide(chart::Upsell, &CHART)), "deny");
    let trace = on(None, &[]).explain(chart::Upsell, &CHART).trace;
    assert_eq!(trace.skipped[0].why, "grantee");
}
