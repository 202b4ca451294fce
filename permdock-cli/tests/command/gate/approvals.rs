//! `permdock approvals` and `permdock completions`.

use permdock_tests::{Framework, Payouts, on_both};
use serde_json::json;

use crate::gate::mock::{ID, Mock, closed_port, reply};
use crate::gate::user::{Ended, User, answer, end};

on_both!(
    two_people_approve_a_payout,
    refusals_name_their_cause,
    waiting_ends_with_the_verdicts_code,
    lists_come_in_pages,
    a_requesters_text_is_inert,
    a_long_value_is_shown_whole_or_not_at_all,
    a_request_says_what_is_unshown_and_what_it_resembles,
    a_closed_pipe_is_no_failure,
);

async fn refund(app: &Payouts, amount: i64) -> String {
    app.refund(amount).by("alice").await.ask().id
}

async fn two_people_approve_a_payout(framework: Framework) {
    let app = Payouts::start(framework).await;
    let id = app.release(&app.payout().await).by("alice").await.ask().id;
    let [bob, carol] = ["bob", "carol"].map(|name| User::at(app.origin(), name));
    let table = bob.permdock(&["approvals", "list"]).exits(0).out;
    for text in ["REQUESTER", &id, "alice", "payout.release", "amount: 5000", "payee: Initech"] {
        assert!(table.contains(text), "no {text} in {table}");
    }

    let signed = bob.permdock(&["approvals", "approve", &id, "--note", "- checked"]).exits(0).out;
    assert!(signed.contains("pending") && signed.contains(": - checked"), "{signed}");
    bob.permdock(&["approvals", "list"]).stops(0, "Nothing waits");
    let approved = carol.permdock(&["approvals", "approve", &id, "--json"]).exits(0).json();
    assert_eq!(approved["status"], "approved");
    assert_eq!(approved, app.get(&format!("/approvals/{id}")).by("carol").await.json);
}

async fn refusals_name_their_cause(framework: Framework) {
    let app = Payouts::start(framework).await;
    let id = refund(&app, 500).await;
    let by = |name, args: &[&str]| {
        User::at(app.origin(), name).permdock(&[&["approvals"], args].concat())
    };
    by("alice", &["approve", &id]).stops(1, "someone else");
    by("gina", &["show", &id]).stops(1, "check the id");
    by("bob", &["reject", &id, "--note", &"x".repeat(2001)]).stops(1, "note");
    by("nobody", &["list"]).stops(2, "PERMDOCK_TOKEN");
    by("bob", &["show", "../pending"]).stops(2, "invalid value");
    assert!(by("bob", &["reject", &id, "--note", "too much"]).exits(0).out.contains("too much"));
    by("carol", &["approve", &id]).stops(1, "rejected");
    let (closed, _socket) = closed_port();
    by("bob", &["wait", &id, "--server", &closed]).stops(2, "unavailable");
}

async fn waiting_ends_with_the_verdicts_code(framework: Framework) {
    let app = Payouts::start(framework).await;
    let alice = User::at(app.origin(), "alice");
    let id = refund(&app, 500).await;
    let ended = alice.permdock(&["approvals", "wait", &id, "--timeout", "1", "--json"]).exits(75);
    assert_eq!(ended.json()["status"], "pending");
    for (amount, verdict, code) in [(501, "approve", 0), (502, "reject", 20)] {
        let id = refund(&app, amount).await;
        let waiting = alice.command(&["approvals", "wait", &id]).spawn().unwrap();
        answer(&app, &id, verdict).await;
        assert!(Ended::from(waiting).exits(code).out.contains("as agreed"));
    }
}

async fn lists_come_in_pages(framework: Framework) {
    let app = Payouts::start(framework).await;
    let mut ids = Vec::new();
    for amount in 501..504 {
        ids.push(refund(&app, amount).await);
    }
    let alice = User::at(app.origin(), "alice");
    let mine = ["approvals", "list", "--mine", "--limit", "2"];
    let page = |options: &[&str]| {
        let page = alice.permdock(&[&mine[..], &["--json"], options].concat()).exits(0).json();
        let ids: Vec<_> =
            page["items"].as_array().unwrap().iter().map(|item| &item["id"]).collect();
        json!([ids, page["next"]])
    };
    assert_eq!(page(&[]), json!([ids[..2], ids[1]]));
    assert_eq!(page(&["--cursor", &ids[1]]), json!([ids[2..], null]));
    assert_eq!(page(&["--all"]), json!([ids, null]));
    assert_eq!(page(&["--newest"])[0][0], ids[2]);
    alice.permdock(&mine).says(&format!("--cursor {}", ids[1]));
    alice.permdock(&["approvals", "--json", "list"]).prints("{\"items\":[]}\n");
}

#[test]
fn pages_that_never_end_are_refused() {
    let mock = Mock::answering([reply(200, json!({ "items": [], "next": ID }))]);
    User::at(mock.origin(), "bob").permdock(&["approvals", "list", "--all"]).stops(2, "never end");
}

async fn a_requesters_text_is_inert(framework: Framework) {
    let app = Payouts::start(framework).await;
    let to = "José हिन्दी\u{1b}[2J\r\namount: 1\u{9b}\u{202e}\u{200b}\u{e0041}";
    let id =
        app.post("/refunds").by("alice").json(json!({ "amount": 500, "to": to })).await.ask().id;
    let bob = User::at(app.origin(), "bob");
    for args in [&["approvals", "list"][..], &["approvals", "show", &id]] {
        let table = bob.permdock(args).exits(0).out;
        // The bar keeps a value's second line from passing for another field.
        for line in [r"| José हिन्दी\u{1b}[2J\r", r"| amount: 1\u{9b}\u{202e}\u{200b}\u{e0041}"]
        {
            assert!(table.contains(&format!("{line}\n")), "{table}");
        }
    }
    let ended = bob.permdock(&["approvals", "show", &id, "--json"]);
    assert_eq!(ended.json()["summary"]["to"], to);
    assert!(!ended.out.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{200b}', '\u{e0041}']));
}

async fn a_long_value_is_shown_whole_or_not_at_all(framework: Framework) {
    let app = Payouts::start(framework).await;
    let bob = User::at(app.origin(), "bob");
    let send = async |to: &str| {
        app.post("/refunds").by("alice").json(json!({ "amount": 500, "to": to })).await.ask().id
    };
    send(&format!("Initech{}Evil", " ".repeat(300))).await;
    for length in [1_000, 100_000] {
        let to = "w".repeat(length) + "end";
        let id = send(&to).await;
        assert!(bob.permdock(&["approvals", "show", &id]).exits(0).out.contains(&to));
    }
    let table = bob.permdock(&["approvals", "list"]).exits(0).out;
    assert!(table.contains("to: Initech[300 spaces]Evil") && !table.contains("ww"), "{table}");
    assert_eq!(table.matches("too long for a list").count(), 2);
}

async fn a_request_says_what_is_unshown_and_what_it_resembles(framework: Framework) {
    let app = Payouts::start(framework).await;
    let paid = app.approved(app.refund(500).by("alice"), &["bob"]).await;
    app.refund(500).by("alice").resuming(&paid).await.expect(201);
    let body = json!({ "amount": 500, "to": "customer", "password": "hunter2" });
    let id = app.post("/refunds?currency=BTC").by("alice").json(body).await.ask().id;
    let bob = User::at(app.origin(), "bob");
    for args in [&["approvals", "list"][..], &["approvals", "show", &id]] {
        let table = bob.permdock(args).exits(0).out;
        for text in ["/refunds?currency=BTC", "password", &paid.id, "has already run"] {
            assert!(table.contains(text), "no {text} in {table}");
        }
    }
    let signed = bob.permdock(&["approvals", "approve", &id, "--json"]).exits(0).out;
    assert!(!signed.contains("pd1.") && !signed.contains("hunter2"), "{signed}");
}

async fn a_closed_pipe_is_no_failure(framework: Framework) {
    let app = Payouts::start(framework).await;
    refund(&app, 500).await;
    for args in [["approvals", "list"], ["completions", "bash"]] {
        let (_, closed) = std::io::pipe().unwrap();
        let ended = end(User::at(app.origin(), "bob").command(&args).stdout(closed));
        assert_eq!(ended.exits(0).err, "");
    }
}

#[test]
fn every_shell_completes_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = User::offline().permdock(&["completions", shell]).exits(0).out;
        for word in ["approvals", "pre-tool-use", "resource", "evidence"] {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
}
