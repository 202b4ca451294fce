//! Runs a payouts binary's tour with `sh` and `curl`, killing the server after every command.

use std::io::{BufRead, BufReader, Read};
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
        let (_server, tour) = start(binary, folder);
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

/// Gets SIGKILL when it is dropped.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// The server, and the tour that it printed.
fn start(binary: &str, folder: &Path) -> (Server, String) {
    let database = format!("sqlite://{}", folder.join("not-yet/payouts.db").display());
    let mut command = Command::new(binary);
    command.env("PORT", "0").env("DATABASE_URL", database).stdout(Stdio::piped());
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
