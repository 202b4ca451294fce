//! The wiki's vocabulary and rules.

use permdock_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub struct User {
    pub id: String,
    /// The caller's choice.
    pub org: String,
    pub staff: Vec<Role>,
    pub plan: Plan,
}

#[derive(Clone, Debug, Serialize)]
pub struct Page {
    pub id: u64,
    pub org: String,
    pub team: String,
    pub title: String,
    pub budget: u64,
}

pub struct Secret {
    pub id: u64,
    pub org: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Change {
    pub title: Option<String>,
    pub budget: Option<u64>,
    /// The rows' tenant field, which the vocabulary does not declare for this input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub org: Option<String>,
    #[serde(rename = "due", skip_serializing_if = "Option::is_none")]
    pub due_date: Option<u32>,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: none, global_roles: staff, plans: plan },
    roles: [Viewer, Editor: Viewer, Lead: Viewer, Admin],
    global_roles: [Support],
    plans: [Free, Pro: Free],

    page: Page {
        id: id,
        tenant: org,
        team: team,
        actions: [#[read_only] Read, Edit(Change), Comment(Change), Discuss, Publish, Fund(Change), Export, Print, Delete, Archive],
        relations: [Commenter],
    },
    #[hidden]
    secret: Secret {
        id: id,
        tenant: org,
        actions: [Read, Copy, Rotate(Change)],
    },
    account {
        collection: [Analyse, Close, Ping, #[activates(Admin, "1h")] Elevate, #[support(Viewer, "2h")] Visit],
    },
}

#[policy]
fn wiki() {
    allow(page::Read).to(Role::Viewer).fields([id, title]);
    allow(page::Read).to(Role::Lead);
    allow(page::Edit).to(Role::Editor).fields([title]);
    allow(page::Edit).to(Role::Admin).fields([org, due_date]);
    allow([page::Comment, page::Discuss]).to(relation(page::Commenter));
    allow([page::Publish, page::Fund]).to(Role::Editor).approval(by(Role::Lead));
    allow(page::Export)
        .to(Role::Viewer)
        .limit(quota(2, "1h").alert_at(2))
        .obligations([("watermark", 7)]);
    allow(page::Print).to(Role::Editor).limit(quota(1, "10m")).approval(by(Role::Lead));
    allow(page::Archive).to(Role::Viewer).approval(by(relation(page::Commenter)).distinct(false));
    allow(page::Delete).to(Role::Admin);

    allow([secret::Read, secret::Rotate]).to(Role::Lead);
    allow(secret::Copy).to(Role::Lead).limit(quota(1, "1h"));

    allow(account::Analyse).to(all_of([Role::Viewer, plan(Plan::Pro)]));
    allow(account::Close)
        .to(all_of([Role::Editor, assurance(acr(["gold", "silver"]).amr("otp").max_age("5m"))]));
    allow(account::Ping).to(anyone()).limit(quota(1, "1m"));
    allow(account::Elevate).to(Role::Editor).approval(by(Role::Lead));
    allow(account::Visit).to(Role::Support);
    ask(account::Visit).approval(by(Role::Lead));
}
