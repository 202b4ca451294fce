//! `permdock run`, against the payouts servers.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;

use permdock_tests::{Framework, Payouts, on_both};
use rustix::process::{Pid, Signal, kill_process};

use crate::gate::user::{ASKED, User, answer, end, pending, request};

on_both!(
    an_allowed_command_runs_at_once,
    an_approved_command_runs_once_with_its_very_arguments,
    a_pending_command_is_resumed_by_a_rerun,
    an_approval_covers_nothing_else,
    a_rejected_command_is_asked_again_only_on_purpose,
    an_ended_request_blocks,
    two_waiters_share_one_run,
    the_child_has_its_own_exit_code_and_no_token,
    signals_reach_the_child_or_leave_the_request_pending,
    approvers_see_no_secrets,
    nothing_is_asked_for_what_cannot_start,
    observing_runs_without_asking,
);

async fn alice(framework: Framework) -> (Payouts, User) {
    let app = Payouts::start(framework).await;
    let alice = User::at(app.origin(), "alice");
    (app, alice)
}

async fn an_allowed_command_runs_at_once(framework: Framework) {
    let (app, mut alice) = alice(framework).await;
    assert_eq!(alice.run(&[], &["echo", "a  b"]).prints("a  b\n").err, "");
    assert!(pending(&app).await.is_empty());
    alice.token = "nobody";
    alice.run(&[], &["echo", "a"]).stops(20, "does not accept PERMDOCK_TOKEN");
}

async fn an_approved_command_runs_once_with_its_very_arguments(framework: Framework) {
    let (app, alice) = alice(framework).await;
    let argv = ["printf", "[%s]", "a b", "", "$HOME", "*", "it's; echo no", "--repeat", "é\n"];
    let waiting = alice.start(&[], &argv);
    let id = waiting.id.clone();
    answer(&app, &id, "approve").await;
    let ended = waiting.end().prints("[a b][][$HOME][*][it's; echo no][--repeat][é\n]");
    assert_eq!(ended.err, "", "there is no countdown without a terminal");

    alice.run(&[], &argv).stops(20, "already run").says("--repeat");
    let again = alice.start(&["--repeat"], &argv);
    assert_eq!(request(&app, &again.id).await["repeats"], id);
    answer(&app, &again.id, "approve").await;
    again.end().prints(&ended.out);
}

async fn a_pending_command_is_resumed_by_a_rerun(framework: Framework) {
    let (app, alice) = alice(framework).await;
    let ended = alice.run(&["--timeout", "1"], &ASKED).stops(75, "again to resume");
    let [id] = &pending(&app).await[..] else { panic!("one request is recorded") };
    ended.says(id);
    assert_eq!(&alice.start(&["--repeat"], &ASKED).abandon(), id);
    answer(&app, id, "approve").await;
    alice.run(&[], &ASKED).prints("ran");
}

async fn an_approval_covers_nothing_else(framework: Framework) {
    let (app, alice) = alice(framework).await;
    let (staging, argv) = (["--resource", "db:staging"], ["printf", "%s.", "a b"]);
    answer(&app, &alice.start(&staging, &argv).abandon(), "approve").await;

    alice.start(&staging, &["printf", "%s.", "a", "b"]).abandon();
    alice.start(&["--resource", "db:prod"], &argv).abandon();
    User::at(app.origin(), "alice").start(&staging, &argv).abandon();
    assert_eq!(pending(&app).await.len(), 3);
    alice.run(&staging, &argv).prints("a b.");
}

async fn a_rejected_command_is_asked_again_only_on_purpose(framework: Framework) {
    let (app, alice) = alice(framework).await;
    let waiting = alice.start(&[], &ASKED);
    answer(&app, &waiting.id, "reject").await;
    waiting.end().stops(20, "rejected by bob: as agreed").says("--repeat");
    alice.run(&[], &ASKED).stops(20, "rejected by bob: as agreed").says("--repeat");

    let again = alice.start(&["--repeat"], &ASKED);
    answer(&app, &again.id, "reject").await;
    again.end().stops(20, "rejected");
    assert!(pending(&app).await.is_empty());
}

async fn an_ended_request_blocks(framework: Framework) {
    let (app, alice) = alice(framework).await;
    let waiting = alice.start(&[], &ASKED);
    alice.permdock(&["approvals", "cancel", &waiting.id]).exits(0);
    waiting.end().stops(20, "was cancelled");

    let waiting = alice.start(&[], &ASKED);
    app.clock.advance("2d");
    app.permdock.sweep().await.unwrap();
    waiting.end().stops(20, "has expired");
}

async fn two_waiters_share_one_run(framework: Framework) {
    let (app, alice) = alice(framework).await;
    let waiters = [alice.start(&[], &ASKED), alice.start(&[], &ASKED)];
    answer(&app, &waiters[0].id, "approve").await;
    let mut ends = waiters.map(|waiter| waiter.end()).map(|ended| (ended.code, ended.out));
    ends.sort();
    assert_eq!(ends, [(Some(0), "ran".to_owned()), (Some(20), String::new())]);
}

async fn the_child_has_its_own_exit_code_and_no_token(framework: Framework) {
    let (app, alice) = alice(framework).await;
    let waiting =
        alice.start(&[], &["sh", "-c", "printf %s \"$0 ${PERMDOCK_TOKEN-unset}\"; exit 7"]);
    answer(&app, &waiting.id, "approve").await;
    assert_eq!(waiting.end().exits(7).out, "sh unset");
}

async fn signals_reach_the_child_or_leave_the_request_pending(framework: Framework) {
    let (app, alice) = alice(framework).await;
    let argv = ["sh", "-c", "printf up; exec sleep 30"];
    let mut waiting = alice.start(&[], &argv);
    kill_process(Pid::from_child(&waiting.child), Signal::INT).unwrap();
    assert_eq!(waiting.child.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
    assert_eq!(request(&app, &waiting.id).await["status"], "pending");

    answer(&app, &waiting.id, "approve").await;
    let mut child = alice.run_command(&[], &argv).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 2]).unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
}

async fn approvers_see_no_secrets(framework: Framework) {
    let (app, alice) = alice(framework).await;
    let argv = ["printf", "deploy", "--password=hunter2", "postgres://app:hunter2@db/main"];
    let id = alice.start(&["--resource", "db:prod"], &argv).abandon();
    let shown = User::at(app.origin(), "bob").permdock(&["approvals", "show", &id]).exits(0).out;
    assert!(shown.contains("printf deploy") && shown.contains("db:prod"), "{shown}");
    assert!(!request(&app, &id).await.to_string().contains("hunter2"));
}

async fn nothing_is_asked_for_what_cannot_start(framework: Framework) {
    let (app, alice) = alice(framework).await;
    alice.run(&[], &["no-such-program"]).stops(127, "no such program");
    alice.run(&[], &[""]).stops(127, "no such program");
    alice.write("notes.txt", "");
    alice.run(&[], &["./notes.txt"]).stops(126, "not an executable");
    end(alice.run_command(&[], &["printf"]).arg(OsStr::from_bytes(b"\xff")))
        .stops(2, "word 2 of the command is not UTF-8");
    for seconds in ["0", "901"] {
        alice.run(&["--timeout", seconds], &ASKED).stops(2, "1..=900");
    }
    assert!(pending(&app).await.is_empty());
}

async fn observing_runs_without_asking(framework: Framework) {
    let (app, alice) = alice(framework).await;
    alice.run(&["--observe"], &ASKED).prints("ran").says("would ask");
    alice.run(&["--observe"], &["true"]).exits(0).says("would allow");
    alice.write("permdock.toml", "[[bindings]]\nresources = ['db:dev-*']\nmode = 'observe'\n");
    let on = |resource| ["--config", "permdock.toml", "--resource", resource];
    alice.run(&on("db:dev-1"), &ASKED).prints("ran").says("would ask");
    assert!(pending(&app).await.is_empty());

    alice.start(&on("db:prod"), &ASKED).abandon();
    // A file that nobody named is not read.
    alice.start(&["--resource", "db:dev-1"], &ASKED).abandon();
}
