//! The policy, people and rows of the app that is served over HTTP and MCP.

use permdock_agents::{Gate, GatedCall, ToolRules};
use permdock_approvals::{BoxError, Load, MemoryStore, PermDock};
use permdock_core::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const TOOL_RULES: &str = include_str!("tool_rules.toml");

pub struct User {
    id: String,
    org: String,
    roles: Vec<Role>,
}

pub struct Invoice {
    id: u64,
    org: String,
    revision: u32,
    amount: u64,
    payee: String,
    frozen: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Batch {
    title: String,
    lines: Vec<Line>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Line {
    payee: String,
    cents: u64,
    reference: String,
    urgent: bool,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Viewer, Clerk: Viewer, Finance: Viewer, Gateway],
    invoice: Invoice { id: id, tenant: org, version: revision, actions: [Read, Release] },
    batch { collection: [Draft(Batch), Pay(Batch)] },
    tool { collection: [Call(GatedCall)] },
    access { collection: [Evaluate] },
}

#[policy]
fn office() {
    allow(invoice::Read).to(Role::Viewer);
    allow(invoice::Release)
        .to(Role::Clerk)
        .approval(by(Role::Finance).ttl("30m").stale_on(ResourceChange).show([amount, payee]));
    deny(invoice::Release).when(|invoice, _| invoice.frozen).named("frozen");
    allow(batch::Draft).to(Role::Clerk);
    allow(batch::Pay).to(Role::Clerk).approval(by(Role::Finance).show([title]));
    allow(tool::Call).to(Role::Clerk);
    ask(tool::Call)
        .when(|call, _| call.asks)
        .approval(by(Role::Finance).show([tool, summary, programs]));
    allow(access::Evaluate).to(Role::Gateway);
}

/// Alice asks, Bob approves, and anyone else only reads.
pub fn subject(name: &str) -> Subject {
    let role = match name {
        "alice" => Role::Clerk,
        "bob" => Role::Finance,
        "gateway" => Role::Gateway,
        _ => Role::Viewer,
    };
    Subject::new(User { id: name.to_owned(), org: "acme".to_owned(), roles: vec![role] }).human()
}

pub fn permdock() -> crate::Result<PermDock<All>> {
    Ok(PermDock::builder().store(MemoryStore::new()).max_pending(100_000).build()?)
}

pub fn gate() -> crate::Result<Gate<tool::Call>> {
    Ok(Gate::new(tool::Call, ToolRules::from_toml(TOOL_RULES)?))
}

/// The state of every server. Its rows are made on demand, so no database is timed.
#[derive(Clone)]
pub struct Office(pub PermDock<All>);

impl Load<Office> for Invoice {
    type Id = u64;

    async fn load(_: &Office, id: u64) -> Result<Option<Self>, BoxError> {
        let (org, payee) = ("acme".to_owned(), "Northwind Traders".to_owned());
        Ok(Some(Self { id, org, revision: 3, amount: 125_000, payee, frozen: false }))
    }
}

impl Batch {
    /// About 100 bytes of JSON for each line.
    pub fn seeded(lines: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(lines as u64);
        let mut text = |length| (0..length).map(|_| random.alphanumeric()).collect::<String>();
        let line = |number: usize| Line {
            payee: format!("{} \"{}\" Søn", text(3 + number % 9), text(4)),
            cents: number as u64 * 7_919 % 1_000_000,
            reference: text(22),
            urgent: number.is_multiple_of(7),
        };
        Self { title: "Suppliers".to_owned(), lines: (0..lines).map(line).collect() }
    }
}
