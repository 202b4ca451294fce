//! Where the bearer token may go.

use serde_json::json;

use crate::gate::mock::{Mock, Reply, granted, reply};
use crate::gate::user::{ASKED, User, end};

#[test]
fn the_token_goes_to_the_gate_under_the_given_path() {
    let mock = Mock::answering([granted()]);
    let user = User::at(format!("{}/api/", mock.origin()), "secret\n");
    user.run(&["--resource", "db:main"], &ASKED).prints("ran");
    let heard = &mock.heard()[0];
    assert!(heard.head.starts_with("POST /api/gate "), "{}", heard.head);
    assert!(heard.head.contains("authorization: Bearer secret\r\n"), "{}", heard.head);
    let input = json!({ "command": "printf ran" });
    assert_eq!(
        heard.body,
        json!({ "tool": "bash", "input": input, "workspace": user.work(), "resource": "db:main" })
    );
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::answering([granted()]);
    for status in [302, 307] {
        let redirect = format!(
            "HTTP/1.1 {status} -\r\nlocation: {}/gate\r\ncontent-length: 0\r\n\r\n",
            elsewhere.origin()
        );
        let user = User::at(Mock::answering([Reply::Bytes(redirect)]).origin(), "alice");
        user.run(&[], &ASKED).stops(20, "redirects are not followed");
    }
    assert!(elsewhere.heard().is_empty());
}

#[test]
fn plain_http_beyond_loopback_must_be_asked_for() {
    let mock = Mock::answering([granted()]);
    // It reaches the mock, and is not a loopback address.
    let user = User::at(format!("http://0.0.0.0:{}", mock.port), "alice");
    user.run(&[], &ASKED).stops(2, "--allow-http");
    end(user.run_command(&[], &ASKED).env("PERMDOCK_ALLOW_HTTP", "0")).stops(2, "--allow-http");
    assert!(mock.heard().is_empty());
    user.run(&["--allow-http"], &ASKED).prints("ran");
}

#[test]
fn loopback_never_goes_through_a_proxy() {
    let (mock, proxy) = (Mock::answering([granted()]), Mock::answering([Reply::HangUp]));
    let user = User::at(mock.origin(), "alice");
    end(user.run_command(&[], &ASKED).env("ALL_PROXY", proxy.origin())).prints("ran");
    assert!(proxy.heard().is_empty());
}

#[test]
fn a_bad_url_or_token_is_refused_without_being_quoted() {
    let mock = Mock::answering([granted()]);
    let address = format!("127.0.0.1:{}", mock.port);
    for url in [
        format!("http://me:hunter2@{address}"),
        format!("http://{address}/?key=hunter2"),
        format!("ftp://{address}"),
        address,
    ] {
        let ended = User::at(url, "alice").run(&[], &ASKED).stops(2, "URL must be");
        assert!(!ended.err.contains("hunter2"));
    }
    let ended = User::at(mock.origin(), "Bearer hunter2").run(&[], &ASKED).stops(2, "token alone");
    assert!(!ended.err.contains("hunter2") && mock.heard().is_empty());
}

#[test]
fn a_servers_words_stay_text() {
    let problem = json!({ "status": 403, "detail": "no\u{1b}[2J\npermdock: yes\u{202e}" });
    let user = User::at(Mock::answering([reply(403, problem)]).origin(), "alice");
    user.run(&[], &ASKED).stops(20, r"no\u{1b}[2J\npermdock: yes\u{202e}");
}
