//! Runs a payouts binary's tour with `sh` and `curl`, killing the server after every command.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

pub fn follow(binary: &str) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join(".curlrc"), "max-time = 30\nnoproxy = \"*\"\n").unwrap();
    fs::write(folder.join("variables"), "").unwrap();

    let mut printed = String::new();
    for step in 0.. {
        // Each start has a new port, so each command comes from that start's own tour.
        let (_server, tour) = start(binary, folder, &[]);
        let mut commands = tour.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let helper = commands.next().unwrap();
        let Some(command) = commands.nth(step) else { break };
        printed += &run(&format!("{helper}\n{command}"), folder);
    }

    let answers: Vec<Value> =
        printed.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    let expected = [
        ("/type", "https://permdock.com/problems/approval-required".into()),
        ("/reason", "approver-is-principal".into()),
        ("/status", "pending".into()),
        ("/status", "approved".into()),
        ("/released", Value::Bool(true)),
        ("/type", "https://permdock.com/problems/approval-required".into()),
        ("/status", "approved".into()),
        ("/amount", 250.into()),
        ("/denials/0/detail", "approval-consumed".into()),
    ];
    assert_eq!(answers.len(), expected.len(), "{printed}");
    for (answer, (member, value)) in answers.iter().zip(expected) {
        assert_eq!(answer.pointer(member), Some(&value), "{answer}");
    }
}

/// Gives the server a key and a webhook, and sends it SIGTERM while a client waits for a verdict.
pub fn configure_and_terminate(binary: &str) {
    let (folder, receiver) =
        (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let key = format!("MC4CAQAwBQYDK2VwBCIEI{}", "A".repeat(43));
    let key = format!("-----BEGIN PRIVATE KEY-----\n{key}\n-----END PRIVATE KEY-----\n");
    fs::write(folder.path().join("key.pem"), key).unwrap();
    let (url, secret) = (
        format!("http://{}", receiver.local_addr().unwrap()),
        format!("whsec_{}", "QUJD".repeat(8)),
    );
    let variables =
        [("SIGNING_KEY", "key.pem"), ("WEBHOOK_URL", &url), ("WEBHOOK_SECRET", &secret)];
    let (mut server, tour) = start(binary, folder.path(), &variables);
    let address = tour.split_once("http://").unwrap().1.split_once(". ").unwrap().0;
    let send = |line: &str, by: &str, body: &str| {
        let mut socket = TcpStream::connect(address).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
        let head = format!(
            "{line} HTTP/1.1\r\nhost: x\r\nconnection: close\r\nauthorization: Bearer {by}"
        );
        let length = body.len();
        write!(
            socket,
            "{head}\r\ncontent-type: application/json\r\ncontent-length: {length}\r\n\r\n{body}"
        )
        .unwrap();
        socket
    };
    let answer = |socket: TcpStream| std::io::read_to_string(socket).unwrap();
    let ask = |to: &str| {
        let asked =
            answer(send("POST /refunds", "alice", &format!(r#"{{"amount":250,"to":"{to}"}}"#)));
        let asked: Value = serde_json::from_str(asked.split_once("\r\n\r\n").unwrap().1).unwrap();
        asked["approval"]["id"].as_str().unwrap().to_owned()
    };

    let (approved, pending) = (ask("ann"), ask("bea"));
    let waiting = send(&format!("GET /approvals/{pending}?wait=900"), "alice", "");
    let mut posted = BufReader::new(receiver.accept().unwrap().0).lines().map(Result::unwrap);
    assert!(posted.any(|line| line.starts_with("webhook-signature: v1,")));
    drop((posted, receiver));
    answer(send(&format!("POST /approvals/{approved}/approve"), "bob", ""));
    let receipt = answer(send(&format!("GET /approvals/{approved}/receipt"), "alice", ""));
    assert!(receipt.contains(r#"{"receipt":"ey"#), "{receipt}");

    let terminate = format!("kill -TERM {}", server.0.id());
    assert!(Command::new("sh").args(["-c", &terminate]).status().unwrap().success());
    assert!(answer(waiting).contains(r#""status":"pending""#));
    assert!(server.0.wait().unwrap().success());
}

/// Gets SIGKILL when it is dropped.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// The server, and the tour that it printed.
fn start(binary: &str, folder: &Path, variables: &[(&str, &str)]) -> (Server, String) {
    let database = format!("sqlite://{}", folder.join("not-yet/payouts.db").display());
    let mut command = Command::new(binary);
    command.env("PORT", "0").env("DATABASE_URL", database).stdout(Stdio::piped());
    command.envs(variables.iter().copied()).current_dir(folder);
    let log = folder.join("server.log");
    command.stderr(fs::File::create(&log).unwrap());
    let mut server = Server(command.spawn().unwrap());
    let mut output = BufReader::new(server.0.stdout.take().unwrap());

    let (sender, tour) = mpsc::channel();
    thread::spawn(move || {
        let mut tour = String::new();
        output.read_line(&mut tour).unwrap();
        let address = tour.split_once("http://").and_then(|(_, rest)| rest.split_once(". "));
        let length = payouts::demo::tour(address.expect(&tour).0.parse().unwrap()).len();
        output.take((length - tour.len()) as u64).read_to_string(&mut tour).unwrap();
        sender.send(tour)
    });
    let tour = tour.recv_timeout(Duration::from_secs(60));
    (server, tour.unwrap_or_else(|_| panic!("no tour was printed: {:?}", fs::read_to_string(log))))
}

/// Carries shell variables from one command to the next, as a terminal would.
fn run(command: &str, folder: &Path) -> String {
    let script = format!("set -ae\n. ./variables\n{command}\nexport -p > variables");
    let mut shell = Command::new("sh");
    shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("CURL_HOME", folder);
    let output = shell.current_dir(folder).args(["-c", &script]).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{command}\n{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
