//! Follows the tour that the binary prints, with `sh` and `curl`.
#![cfg(all(test, unix))]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn the_tour_releases_a_payout() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(".curlrc"), "max-time = 30\nnoproxy = \"*\"\n").unwrap();
    let database = format!("sqlite://{}", folder.path().join("payouts.db").display());
    let mut command = Command::new(env!("CARGO_BIN_EXE_payouts-mcp"));
    command.env("PORT", "0").env("DATABASE_URL", database).stdout(Stdio::piped());
    let mut server = Server(command.spawn().unwrap());
    let lines = BufReader::new(server.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let tour: Vec<_> = lines.take(include_str!("../src/tour.txt").lines().count()).collect();

    let mut shell = Command::new("sh");
    let output = shell.env("CURL_HOME", folder.path()).args(["-ec", &tour.join("\n")]).output();
    let printed = String::from_utf8(output.unwrap().stdout).unwrap();
    let answers: Vec<Value> =
        printed.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    let expected = [
        ("/result/tools/2/name", json!("read_payout")),
        ("/result/structuredContent/approval/status", json!("pending")),
        ("/status", json!("pending")),
        ("/status", json!("approved")),
        ("/result/structuredContent/released", json!(true)),
    ];
    assert_eq!(answers.len(), expected.len(), "{printed}");
    for (answer, (member, value)) in answers.iter().zip(expected) {
        assert_eq!(answer.pointer(member), Some(&value), "{answer}");
    }
}
