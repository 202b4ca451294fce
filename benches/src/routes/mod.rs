//! Whole requests to an app with a memory store, each timed by itself.

pub mod client;
mod on_actix;
pub mod on_axum;

use permdock_approvals::{Entity, Pdp};
use serde_json::json;

use self::client::{Call, Client};
use crate::Result;
use crate::office::{self, All, Batch, Office, Subject, access, invoice};
use crate::sampling::sample;

const ROUNDS: u64 = 5_000;

fn bearer(header: Option<&[u8]>) -> Subject {
    let name = header.and_then(|header| str::from_utf8(header).ok()?.strip_prefix("Bearer "));
    name.map_or_else(Subject::anonymous, office::subject)
}

fn pdp(office: Office) -> Pdp<All, Office> {
    Pdp::new("https://pdp.example.com", access::Evaluate, office)
        .subject("user", |_, user: Entity| async move { Ok(Some(office::subject(&user.id))) })
        .load(invoice::All)
}

fn in_process(run: impl Fn(&Client) -> Result) -> Result {
    println!(" axum, in process");
    run(&on_axum::in_process()?)?;
    println!(" actix-web, in process");
    run(&on_actix::in_process()?)
}

pub fn flow() -> Result {
    let run = |client: &Client| {
        sample(ROUNDS, ["bare", "granted", "denied", "ask", "approve", "resume"], |id| {
            let release = |user| Call::post(user, format!("/invoices/{id}/release"));
            // The first call after a resume finds the caches cold, whichever it is.
            client.send(Call::get("alice", format!("/bare/{id}")), 200)?;
            let (bare, _) = client.send(Call::get("alice", format!("/bare/{id}")), 200)?;
            let (granted, _) = client.send(Call::get("alice", format!("/invoices/{id}")), 200)?;
            let (denied, _) = client.send(release("vic"), 403)?;
            let [ask, approve, resume] = client.cycle(release("alice"))?;
            Ok([bare, granted, denied, ask, approve, resume])
        })
    };
    in_process(run)?;
    println!(" axum, over loopback");
    run(&Client::over_loopback(on_axum::serve()?))?;
    println!(" actix-web, over loopback");
    run(&Client::over_loopback(on_actix::serve()?))
}

pub fn bodies() -> Result {
    in_process(|client| {
        for (lines, rounds) in [(1, 900), (10_000, 15)] {
            let mut batch = json!(Batch::seeded(lines));
            let size = batch.to_string().len();
            let labels = ["the framework's Json", "granted", "ask", "resume"];
            sample(rounds, labels.map(|label| format!("{label}, {size} bytes")), |round| {
                batch["title"] = json!(format!("Run {round}"));
                let call = |path| Call::post("alice", path).json(batch.clone());
                let (parsed, _) = client.send(call("/batches/parse"), 200)?;
                let (granted, _) = client.send(call("/batches/draft"), 200)?;
                let [ask, _, resume] = client.cycle(call("/batches/pay"))?;
                Ok([parsed, granted, ask, resume])
            })?;
        }
        Ok(())
    })
}

pub fn inbox() -> Result {
    in_process(|client| {
        let mut ids = 0..;
        for (added, pending) in [(200, "200"), (9_800, "10,000")] {
            for id in ids.by_ref().take(added) {
                client.send(Call::post("alice", format!("/invoices/{id}/release")), 403)?;
            }
            let pages = [
                ("a page of 20", "bob", "/approvals"),
                ("a page of 200", "bob", "/approvals?limit=200"),
                ("50 as JSON", "bob", "/approvals/pending"),
                ("the page of someone who may sign none", "vic", "/approvals"),
            ];
            sample(21, pages.map(|(label, ..)| format!("{label}, {pending} pending")), |_| {
                let mut times = [Default::default(); 4];
                for (time, (_, user, path)) in times.iter_mut().zip(pages) {
                    let page;
                    (*time, page) = client.send(Call::get(user, path), 200)?;
                    assert_eq!(page.contains("Northwind"), user == "bob");
                }
                Ok(times)
            })?;
        }
        Ok(())
    })
}

pub fn authzen() -> Result {
    let question = |user: &str, action: &str, id: u64| {
        json!({
            "subject": { "type": "user", "id": user },
            "action": { "name": action },
            "resource": { "type": "invoice", "id": id.to_string() },
        })
    };
    in_process(|client| {
        let labels = ["granted", "denied", "a batch of 100, half denied", "an action search"];
        sample(500, labels, |id| {
            let ask = |path: &str, body, expected: &str| -> Result<_> {
                let call = Call::post("gateway", format!("/access/v1/{path}")).json(body);
                let (time, answer) = client.send(call, 200)?;
                assert!(answer.contains(expected), "{answer}");
                Ok(time)
            };
            let action = |item: u64| ["invoice.read", "invoice.release"][item as usize % 2];
            let items: Vec<_> = (0..100).map(|item| question("vic", action(item), item)).collect();
            Ok([
                ask("evaluation", question("vic", "invoice.read", id), "true")?,
                ask("evaluation", question("vic", "invoice.release", id), "denied")?,
                ask("evaluations", json!({ "evaluations": items }), "true")?,
                ask("search/action", question("vic", "", id), "invoice.read")?,
            ])
        })
    })
}

pub fn gate() -> Result {
    in_process(|client| {
        sample(900, ["allowed", "denied", "ask", "resume"], |round| {
            let bash = |command: &str| {
                let input = json!({ "command": format!("{command} topic-{round}") });
                Call::post("alice", "/gate").json(json!({ "tool": "bash", "input": input }))
            };
            let (allowed, _) = client.send(bash("git log --oneline"), 200)?;
            let (denied, _) = client.send(bash("rm -r"), 403)?;
            let [ask, _, resume] = client.cycle(bash("git push origin"))?;
            Ok([allowed, denied, ask, resume])
        })
    })
}
