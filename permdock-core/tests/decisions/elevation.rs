//! Who may ask for an activation or for support access, and what the membership then holds.

use std::time::Duration;

use permdock_core::Activation;
use permdock_core::prelude::*;
use serde_json::json;

use crate::support::{said, said_at};

pub struct Person {
    id: u32,
    org: &'static str,
    roles: Vec<&'static str>,
    staff: Vec<&'static str>,
}

pub struct Server {
    id: u32,
    org: &'static str,
}

define_permissions! {
    principal: Person { id: id, tenant: org, roles: roles, global_roles: staff },
    roles: [OnCall, Admin: OnCall],
    global_roles: [Helpdesk],
    server: Server { id: id, tenant: org, actions: [Restart] },
    access { collection: [#[activates(Admin, "1h")] Rise, #[support(Admin, "2h")] Visit] },
}

#[policy]
fn rules() {
    allow(server::Restart).to(Role::Admin);
    allow(access::Rise).to(Role::OnCall);
    allow(access::Visit).to(Role::Helpdesk);
    ask(access::Visit).approval(by(Role::Admin));
}

const SERVER: Server = Server { id: 1, org: "acme" };

fn person(roles: &[&'static str], staff: &[&'static str]) -> Subject {
    Subject::new(Person { id: 1, org: "acme", roles: roles.to_vec(), staff: staff.to_vec() })
}

/// As the app would read it back.
fn stored(via: &str) -> Membership {
    let row = json!({ "tenant": "acme", "roles": ["admin"], "until": 100, "via": via });
    serde_json::from_value(row).unwrap()
}

fn why() -> Activation {
    Activation::because("outage")
}

fn restart(subject: &Subject, now: u64) -> String {
    said_at(subject, Check::new(server::Restart, &SERVER), now)
}

fn rise(subject: &Subject) -> String {
    said_at(subject, Check::new(access::Rise, &why()), 0)
}

#[test]
fn an_activation_needs_a_reason_and_keeps_within_its_bounds() {
    let rise = |activation| said(person(&["on_call"], &[]).decide(access::Rise, &activation));
    let lasting = |seconds| why().lasting(Duration::from_secs(seconds));
    assert_eq!([why(), lasting(1), lasting(3_600)].map(rise), ["granted"; 3]);
    assert_eq!(
        [lasting(0), lasting(3_601), lasting(1 << 32)].map(rise),
        ["validation for `seconds`"; 3]
    );
    assert_eq!(rise(Activation::because(" \t")), "reason-required");
    assert_eq!(rise(Activation::because("é".repeat(2_000))), "granted");
    assert_eq!(rise(Activation::because("é".repeat(2_001))), "validation for `justification`");
    assert_eq!(rise(why().in_tenant("globex")), "validation for `tenant`");
}

#[test]
fn only_the_tenants_own_eligible_members_activate() {
    assert_eq!(rise(&person(&[], &[])), "no-grant");
    assert_eq!(rise(&person(&["on_call"], &[]).with_memberships([])), "on_call: no-membership");
    let of_a_team = Membership::of("acme").team("db").roles(["on_call"]);
    assert_eq!(rise(&person(&[], &[]).with_memberships([of_a_team])), "on_call: scope");
}

#[test]
fn an_activated_role_ends_on_time_and_with_the_membership() {
    let ann = person(&["on_call"], &[]).with_elevations([stored("elevated")]);
    assert_eq!(restart(&ann, 99), "granted");
    assert_eq!(restart(&ann, 100), "admin: expired-membership, on_call: no-grant");
    let with = |memberships: Vec<_>| person(&[], &[]).with_memberships(memberships);
    assert_eq!(restart(&with(vec![Membership::of("acme"), stored("elevated")]), 0), "granted");
    assert_eq!(restart(&with(vec![stored("elevated")]), 0), "admin: no-grant, no-membership");
}

#[test]
fn an_activated_role_does_not_renew_itself() {
    assert_eq!(rise(&person(&[], &[]).with_elevations([stored("elevated")])), "admin: scope");
}

#[test]
fn support_access_names_a_tenant_and_waits_for_its_consent() {
    let visit = |subject: Subject, activation| said(subject.decide(access::Visit, &activation));
    assert_eq!(visit(person(&[], &["helpdesk"]), why().in_tenant("globex")), "ask");
    assert_eq!(visit(person(&[], &["helpdesk"]), why()), "validation for `tenant`");
    assert_eq!(visit(person(&["admin"], &[]), why().in_tenant("globex")), "admin: no-grant");
}

#[test]
fn support_access_needs_an_actor_and_leads_no_further() {
    let alone = person(&[], &[]).with_memberships([stored("support")]);
    assert_eq!(restart(&alone, 0), "actor-required");
    let attributed = alone.with_actor(Actor::new("support", "sam")).with_all_scopes();
    assert_eq!(restart(&attributed, 99), "granted");
    assert_eq!(restart(&attributed, 100), "admin: expired-membership");
    assert_eq!(rise(&attributed), "admin: scope");
}
