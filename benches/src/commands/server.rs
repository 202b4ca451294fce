//! `run` and `approvals`, against an app on loopback.

use serde_json::Value;

use super::Shell;
use crate::Result;
use crate::routes::client::{Call, Client};
use crate::routes::on_axum;
use crate::sampling::sample;

const PENDING: u64 = 2_000;

pub fn run() -> Result {
    let (shell, origin) = (Shell::new("server")?, on_axum::serve()?);
    let permdock = |user: &str, line: &str| {
        shell.run(line, &[("PERMDOCK_SERVER", &origin), ("PERMDOCK_TOKEN", user)])
    };
    let (client, mut ids) = (Client::over_loopback(origin.clone()), Vec::new());
    for id in 0..PENDING {
        let (_, problem) =
            client.send(Call::post("alice", format!("/invoices/{id}/release")), 403)?;
        let problem: Value = serde_json::from_str(&problem)?;
        ids.push(problem["approval"]["id"].as_str().ok_or("not held for approval")?.to_owned());
    }
    sample(7, ["approvals list --all, 2,000 pending"], |_| {
        Ok([permdock("bob", "approvals list --all")?.0])
    })?;
    let labels = ["--version", "run -- ls, allowed", "approvals list, 50", "approvals approve"];
    sample(101, labels, |round| {
        Ok([
            permdock("alice", "--version")?.0,
            permdock("alice", "run -- ls")?.0,
            permdock("bob", "approvals list")?.0,
            permdock("bob", &format!("approvals approve {}", ids[round as usize]))?.0,
        ])
    })
}
