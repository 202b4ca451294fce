//! The bank's vocabulary and rules.

use permdock_core::prelude::*;
use serde::Serialize;

#[derive(Clone)]
pub struct User {
    pub id: String,
    pub org: String,
    pub roles: Vec<String>,
    pub staff: Vec<Role>,
}

pub struct Account {
    pub id: String,
    pub org: &'static str,
    pub owner: &'static str,
    pub sealed: bool,
}

#[derive(Serialize)]
pub struct Transfer {
    pub amount: u64,
    pub memo: &'static str,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles, global_roles: staff },
    roles: [Teller, Senior: Teller, Manager, Auditor, Admin],
    global_roles: [Support],

    account: Account {
        id: id,
        tenant: org,
        actions: [#[read_only] Read, Close, Send(Transfer), Wire(Transfer)],
    },
    report {
        collection: [Export, Search, Mail, Print, Scan, Preview],
    },
    access {
        collection: [
            #[activates(Auditor, "1h")] Audit,
            #[activates(Admin, "30m")] Administer,
            #[support(Manager, "2h")] Visit,
        ],
    },
}

#[policy]
fn accounts() {
    allow(account::Read).to(any_of([Role::Teller, Role::Manager, Role::Auditor]));
    deny(account::Read).when(|account, _| account.sealed).named("sealed");
    break_glass(account::Read)
        .to(Role::Teller)
        .purposes(["fraud"])
        .lifts(["sealed"])
        .limit(quota(1, "1d"))
        .obligations([review()]);
    allow(account::Close).to(Role::Admin);

    allow(account::Send)
        .to(Role::Teller)
        .limit(quota(2, "10m"))
        .approval(by(Role::Manager).show([owner, input.memo]));

    allow(account::Wire).to(Role::Teller);
    ask(account::Wire)
        .when(|_, _, wire| wire.amount > 100)
        .named("large")
        .approval(by(Role::Manager));
    allow(account::Wire).to(Role::Senior).waives("large").limit(quota(1, "1h"));
}

#[policy]
fn reports() {
    allow(report::Export).to(Role::Teller).limit(quota(3, "1h"));
    allow(report::Export).to(Role::Senior).limit(quota(5, "1h"));
    allow(report::Export).to(Role::Manager);
    allow(report::Search).to(Role::Teller).limit(quota(3, "1h").soft().alert_at(2));
    allow(report::Mail).to(Role::Teller).limit(quota(10, "1h").per_tenant());
    allow(report::Print).to(Role::Teller).limit(quota(3, "1h"));
    allow(report::Scan).to(Role::Teller).limit(quota(3, "1h"));
    allow(report::Scan).to(Role::Senior).limit(quota(4, "1d"));
    allow(report::Preview)
        .to(Role::Teller)
        .valid_from("2030-01-01T01:00:00Z")
        .valid_until("2030-01-01T02:00:00Z");
}

#[policy]
fn elevated() {
    allow(access::Audit).to(any_of([Role::Teller, Role::Manager]));
    allow(access::Administer).to(Role::Teller).approval(by(Role::Manager));
    allow(access::Visit).to(Role::Support);
    ask(access::Visit).approval(by(Role::Manager));
}
