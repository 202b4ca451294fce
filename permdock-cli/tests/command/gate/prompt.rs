//! The command on a terminal: the countdown, and the y/N prompts.
//!
//! The payouts servers never let requesters sign, so a scripted server offers the prompt.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};

use permdock_tests::{Framework, Payouts, run_case};
use rustix::fs::{Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::{Value, json};

use crate::gate::mock::{ID, Mock, granted, held, problem, reply};
use crate::gate::user::{ASKED, Ended, User, answer, pending, request};

struct Terminal {
    keyboard: File,
    screen: Vec<u8>,
    child: Child,
}

impl Terminal {
    fn run(user: &User, options: &[&str]) -> Self {
        Self::start(user.run_command(options, &ASKED))
    }

    fn start(mut command: Command) -> Self {
        let keyboard = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        fcntl_setfd(&keyboard, FdFlags::CLOEXEC).unwrap();
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let line = rustix::fs::open(ptsname(&keyboard, []).unwrap(), flags, Mode::empty()).unwrap();
        command.env("TERM", "xterm").stdin(line.try_clone().unwrap()).stderr(line);
        Self { keyboard: keyboard.into(), screen: Vec::new(), child: command.spawn().unwrap() }
    }

    /// All that is on the screen once it has this text.
    fn shows(&mut self, text: &str) -> String {
        loop {
            let screen = String::from_utf8_lossy(&self.screen).into_owned();
            if screen.contains(text) {
                return screen;
            }
            let mut bytes = [0; 256];
            let count = self.keyboard.read(&mut bytes).unwrap_or(0);
            assert_ne!(count, 0, "no {text:?} in {screen:?}");
            self.screen.extend(&bytes[..count]);
        }
    }

    fn answers(mut self, typed: &str) -> Self {
        self.shows("[y/N]");
        self.keyboard.write_all(typed.as_bytes()).unwrap();
        self
    }

    fn end(mut self, text: &str) -> Ended {
        let err = self.shows(text);
        Ended { err, ..self.child.into() }
    }
}

/// A real request, changed so that its requester may sign it: pending, and then approved.
async fn open_to_requester() -> [Value; 2] {
    let app = Payouts::start(Framework::Axum).await;
    let mut open =
        request(&app, &User::at(app.origin(), "alice").start(&[], &ASKED).abandon()).await;
    open["approvers"]["distinct"] = false.into();
    let mut approved = open.clone();
    approved["status"] = "approved".into();
    [open, approved]
}

fn paths(mock: &Mock) -> Vec<String> {
    mock.heard().iter().map(|heard| heard.head.split(' ').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn someone_elses_request_counts_down_with_no_prompt() {
    run_case(async {
        let app = Payouts::start(Framework::Axum).await;
        let alice = User::at(app.origin(), "alice");
        let mut terminal = Terminal::run(&alice, &[]);
        assert!(!terminal.shows(" s left").contains("[y/N]"));
        answer(&app, &pending(&app).await[0], "approve").await;
        terminal.end("").prints("ran");
    });
}

#[test]
fn yes_signs_and_anything_else_withdraws() {
    run_case(async {
        let [open, approved] = open_to_requester().await.map(|request| reply(200, request));
        let script = [held("pending"), open, approved.clone(), approved, granted()];
        let mock = Mock::answering(script.clone());
        let alice = User::at(mock.origin(), "alice");
        Terminal::run(&alice, &[]).answers("Y\n").end("").prints("ran");
        assert_eq!(paths(&mock)[2], format!("/approvals/{ID}/approve"));

        for typed in ["n\n", "\n", "\u{4}"] {
            let mock = Mock::answering(script.clone());
            let alice = User::at(mock.origin(), "alice");
            Terminal::run(&alice, &[]).answers(typed).end("did not confirm").stops(20, "not run");
            assert_eq!(paths(&mock)[2..], [format!("/approvals/{ID}/cancel")]);
        }
    });
}

#[test]
fn a_prompt_grants_nothing_by_itself() {
    run_case(async {
        let [open, _] = open_to_requester().await.map(|request| reply(200, request));
        let script = [held("pending"), open.clone(), problem(403), open];
        let [eager, absent] = [script.clone(), script]
            .map(|script| User::at(Mock::answering(script).origin(), "alice"));
        let refused = Terminal::run(&eager, &["--timeout", "3"]).answers("y\n");
        refused.end("not run yet").stops(75, "does not count");
        Terminal::run(&absent, &["--timeout", "1"]).end("not run yet").stops(75, "[y/N]");
    });
}

#[test]
fn there_is_no_prompt_for_an_agent_or_a_pipe() {
    run_case(async {
        let [mut open, approved] = open_to_requester().await;
        let script =
            |open: &Value| [held("pending"), reply(200, open), reply(200, &approved), granted()];
        let piped = User::at(Mock::answering(script(&open)).origin(), "alice");
        assert!(!piped.run(&[], &ASKED).prints("ran").err.contains("[y/N]"));

        open["subject"]["actor"] = json!({ "id": "alice-agent", "kind": "agent" });
        let mut script = script(&open).to_vec();
        script.insert(2, reply(200, &open));
        let agent = User::at(Mock::answering(script).origin(), "alice-agent");
        assert!(!Terminal::run(&agent, &[]).end(" s left").prints("ran").err.contains("[y/N]"));
    });
}

#[test]
fn a_request_that_no_list_shows_is_read_before_it_is_signed() {
    run_case(async {
        let app = Payouts::start(Framework::Axum).await;
        let refund = json!({ "amount": 500, "to": "w".repeat(1_000) + "end" });
        let ask = app.post("/refunds").by("alice").json(refund).await.ask();
        let bob = User::at(app.origin(), "bob");
        for (typed, code, status) in [("\n", 20, "pending"), ("y\n", 0, "approved")] {
            let terminal = Terminal::start(bob.command(&["approvals", "approve", &ask.id]));
            terminal.answers(typed).end("wwend").exits(code);
            assert_eq!(app.request(&ask).by("bob").await.json["status"], status);
        }
    });
}
