//! Runs the program as a person would.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

fn program(directory: Option<&Path>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_authzen-todo"));
    command.env("PORT", "0").env_remove("PUBLIC_URL").env_remove("DIRECTORY");
    command.envs(directory.map(|path| ("DIRECTORY", path)));
    command
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn may_create(directory: Option<&Path>, user: &str) -> bool {
    let mut running = Running(program(directory).stdout(Stdio::piped()).spawn().unwrap());
    let mut line = String::new();
    BufReader::new(running.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    let origin = line.trim().strip_prefix("Listening on ").unwrap();
    let question = json!({
        "subject": { "type": "user", "id": user },
        "action": { "name": "can_create_todo" },
        "resource": { "type": "todo", "id": "1" },
    });
    let client = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let mut answer = (client.post(format!("{origin}/access/v1/evaluation")))
        .header("authorization", "Bearer pep")
        .content_type("application/json")
        .send(question.to_string())
        .unwrap();
    let answer: Value = serde_json::from_reader(answer.body_mut().as_reader()).unwrap();
    answer["decision"].as_bool().unwrap()
}

#[test]
fn it_serves_the_sample_users() {
    assert!(may_create(None, "sample-editor"));
    assert!(!may_create(None, "sample-viewer"));
}

#[test]
fn a_directory_may_have_a_byte_order_mark_and_other_members() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let users = "\u{feff}{\r\n\"7\": {\"name\": \"N\", \"email\": \"n@a.example\", \"roles\": [\"admin\"]}\r\n}";
    std::fs::write(&file, users).unwrap();
    assert!(may_create(Some(file.path()), "7"));
    assert!(!may_create(Some(file.path()), "sample-editor"));
}

#[test]
fn a_bad_directory_is_named_with_its_fault() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("people.json");
    let cases: [(Option<&[u8]>, &str); 4] = [
        (None, "cannot read"),
        (Some(b"\xff\xfe{\0}\0"), "UTF-8"),
        (Some(b"[]"), "must look like"),
        (Some(br#"{"7": {"roles": []}}"#), "missing field `email` at line 1"),
    ];
    for (content, fault) in cases {
        if let Some(content) = content {
            std::fs::write(&path, content).unwrap();
        }
        let output = program(Some(&path)).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{message}");
        assert!(message.contains("people.json") && message.contains(fault), "{message}");
    }
}
