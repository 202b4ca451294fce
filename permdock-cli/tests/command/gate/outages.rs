//! What `allow_warn` covers, and what it never does.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use permdock_tests::{Framework, Payouts, on_both};

use crate::gate::mock::{Mock, Reply, closed_port, granted, held, problem, reply};
use crate::gate::user::{ASKED, Ended, User, answer, end, request};

const CONFIG: &str = "\u{feff}[[bindings]]\r
resources = ['cache:*']\r
on_approval_unavailable = 'allow_warn'\r
\r
[[bindings]]\r
resources = ['*:prod']\r
";
const LAX: [&str; 4] = ["--config", "config.toml", "--resource", "cache:dev"];

on_both!(an_outage_never_overrides_what_was_last_seen, a_wait_outlasts_a_restart);

fn user(origin: String) -> User {
    let user = User::at(origin, "alice");
    user.write("config.toml", CONFIG);
    user
}

fn run_briefly(user: &User) -> Ended {
    user.run(&[&LAX[..], &["--timeout", "1"]].concat(), &ASKED)
}

#[test]
fn an_outage_blocks_unless_the_resource_says_otherwise() {
    let (closed, _socket) = closed_port();
    let outages = [problem(503), reply(502, "<html>"), reply(504, ""), Reply::HangUp];
    let origins = outages.map(|outage| Mock::answering([outage]).origin());
    for origin in origins.into_iter().chain([closed]) {
        let user = user(origin);
        user.run(&[], &ASKED).stops(20, "unavailable");
        user.run(&LAX[..2], &ASKED).stops(20, "unavailable");
        for resource in ["db:dev", "cache:prod"] {
            user.run(&[&LAX[..3], &[resource]].concat(), &ASKED).stops(20, "unavailable");
        }
        user.run(&LAX, &ASKED).prints("ran").says("WITHOUT approval");
        end(user.run_command(&LAX[2..], &ASKED).env("PERMDOCK_CONFIG", "config.toml"))
            .prints("ran");
        user.run(&["--observe"], &ASKED).prints("ran").says("unavailable");
    }
}

#[test]
fn a_command_too_large_for_any_server_is_no_outage() {
    let (user, padding) = (user(Mock::answering([Reply::HangUp]).origin()), "a".repeat(70_000));
    user.run(&LAX, &["printf", &padding]).stops(20, "too large");
}

#[test]
fn only_a_grant_is_a_grant() {
    let cut_off = Reply::Bytes("HTTP/1.1 403 -\r\ncontent-length: 99\r\n\r\n{".to_owned());
    let answers = [400, 401, 403, 404, 408, 413, 429, 500].map(problem).into_iter().chain([
        reply(200, ""),
        reply(200, "{}"),
        reply(200, "<html>granted</html>"),
        reply(200, r#"["granted"]"#),
        reply(200, r#"{"outcome":"observed","would":"allow"}"#),
        reply(201, r#"{"outcome":"granted"}"#),
        reply(403, r#"{"outcome":"granted"}"#),
        reply(404, "<html>"),
        Reply::Bytes("SSH-2.0\r\n\r\n".to_owned()),
        cut_off,
    ]);
    for answer in answers {
        user(Mock::answering([answer]).origin()).run(&LAX, &ASKED).stops(20, "not run");
    }
}

#[test]
fn a_bad_setting_is_no_outage() {
    let (closed, _socket) = closed_port();
    let mut user = user(closed);
    end(user.run_command(&LAX, &ASKED).env_remove("PERMDOCK_TOKEN")).stops(2, "set PERMDOCK_TOKEN");
    user.server = Some("not a url".to_owned());
    user.run(&LAX, &ASKED).stops(2, "URL must be");
    user.server = None;
    user.run(&LAX, &ASKED).stops(2, "--server");
}

#[test]
fn a_failed_handshake_is_no_outage() {
    let mock = Mock::answering([granted()]);
    let user = user(format!("https://127.0.0.1:{}", mock.port));
    user.run(&LAX, &ASKED).stops(20, "cannot talk to the server");
}

#[test]
fn an_outage_after_the_request_leaves_it_pending() {
    for status in ["pending", "approved"] {
        let user = user(Mock::answering([held(status), Reply::HangUp]).origin());
        run_briefly(&user).stops(75, &format!("last seen {status}"));
        run_briefly(&user).stops(20, "last seen pending or refused");
    }
}

async fn a_wait_outlasts_a_restart(framework: Framework) {
    let app = Payouts::start(framework).await;
    let id = user(app.origin()).start(&[], &ASKED).abandon();
    answer(&app, &id, "approve").await;
    let approved = reply(200, request(&app, &id).await);
    let mock = Mock::answering([held("pending"), Reply::HangUp, problem(503), approved, granted()]);
    user(mock.origin()).run(&[], &ASKED).prints("ran");
    assert!(mock.heard()[4].head.contains("permdock-approval: pd1."));
}

#[test]
fn a_denial_is_remembered_until_a_grant() {
    let user =
        user(Mock::answering([problem(403), problem(503), granted(), problem(503)]).origin());
    run_briefly(&user).stops(20, "Scripted.");
    run_briefly(&user).stops(20, "last seen pending or refused");
    run_briefly(&user).prints("ran");
    run_briefly(&user).prints("ran").says("WITHOUT approval");
}

async fn an_outage_never_overrides_what_was_last_seen(framework: Framework) {
    let (app, (closed, _socket)) = (Payouts::start(framework).await, closed_port());
    let (user, down) = (user(app.origin()), [&LAX[..], &["--server", &closed]].concat());
    let id = user.start(&LAX, &ASKED).abandon();
    user.run(&down, &ASKED).stops(20, "last seen pending or refused");
    user.run(&down, &["printf", "other"]).prints("other");

    answer(&app, &id, "reject").await;
    user.run(&LAX, &ASKED).stops(20, "rejected");
    user.run(&down, &ASKED).stops(20, "last seen pending or refused");

    let held = user.home().join(".local/state/permdock/held");
    assert_eq!(fs::metadata(&held).unwrap().permissions().mode() & 0o777, 0o700);
    let folder = fs::read_dir(held).unwrap().next().unwrap().unwrap().path();
    let marker = fs::read_dir(folder).unwrap().next().unwrap().unwrap();
    assert_eq!(marker.metadata().unwrap().len(), 0);
}

#[test]
fn with_nowhere_to_remember_an_outage_blocks() {
    let user = user(Mock::answering([problem(503)]).origin());
    let file = user.write("not-a-folder", "");
    end(user.run_command(&LAX, &ASKED).env("XDG_STATE_HOME", file)).stops(20, "state folder");
}

#[test]
fn a_bad_config_is_refused_with_its_line() {
    let mock = Mock::answering([granted()]);
    let user = user(mock.origin());
    let nested = format!("[[bindings]]\nresources = ['{}{}']", "{".repeat(120), "}".repeat(120));
    for (config, cause) in [
        ("[[bindings]]\nresources = ['a']\non_unavailable = 'block'", "line 3"),
        ("[[bindings]]\nresources = ['a']\nmode = 'watch'", "line 3"),
        ("[[bindings]]\nresources = ['a[']", "line 2"),
        ("[[bindings]]\nmode = 'observe'", "missing field `resources`"),
        ("\nmode = 'observe'", "line 2"),
        (&nested, "16 groups"),
        (&"#".repeat(2 << 20), "larger than 1 MiB"),
    ] {
        user.write("config.toml", config);
        user.run(&LAX, &ASKED).stops(2, cause).says("config.toml");
    }
    user.run(&["--config", "missing.toml"], &ASKED).stops(2, "cannot open missing.toml");
    assert!(mock.heard().is_empty());
}
