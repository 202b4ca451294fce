//! A help desk with accounts.

use permdock_approvals::Upload;
use permdock_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct User {
    pub id: String,
    pub org: String,
    pub role: Role,
}

#[derive(Clone)]
pub struct Account {
    pub id: u32,
    pub org: String,
    pub opened_by: String,
    pub balance: i64,
    pub revision: u32,
}

pub struct Ticket {
    pub org: String,
    pub project: String,
    pub number: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Transfer {
    pub to: u32,
    pub amount: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub hours: f64,
    pub note: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub is_urgent: bool,
    pub file: Option<Upload>,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: role },
    roles: [Viewer, Clerk: Viewer, Finance: Viewer],
    account: Account {
        id: id,
        tenant: org,
        version: revision,
        relations: [Keeper],
        actions: [Read, Debit(Transfer), Credit, Close, Freeze],
        collection: [Open],
    },
    ticket: Ticket { id: (project, number), tenant: org, actions: [Escalate, Log(Report)] },
}

#[policy]
fn desk() {
    allow(account::Read).to(Role::Viewer);
    allow([account::Debit, account::Close, account::Open]).to(Role::Clerk);
    allow(account::Credit).to(Role::Clerk).when(|account, _| account.balance >= 0);
    allow(account::Freeze).to(Role::Clerk).limit(quota(5, "1h"));
    ask(account::Debit)
        .when(|_, _, transfer| transfer.amount > 100)
        .approval(by(Role::Finance).stale_on(ResourceChange).show([opened_by, input.amount]));
    ask(account::Close).when(|account, _| account.balance > 0).approval(
        sequential([by(relation(account::Keeper)), by(Role::Finance)])
            .except(|account| account.opened_by)
            .show([balance]),
    );

    allow(ticket::Escalate).to(Role::Clerk).approval(by(Role::Finance));
    allow(ticket::Log).to(Role::Clerk).when(|_, _, report| report.hours <= 24.0);
    ask(ticket::Log)
        .when(|_, _, report| report.hours > 8.0)
        .approval(by(Role::Finance).show([input.hours, input.file]));
}
