//! Someone at a shell, with a home and a working directory of their own.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use permdock_tests::Server;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Prints `ran`, and no rule of the payouts servers allows it.
pub const ASKED: [&str; 2] = ["printf", "ran"];

pub struct User {
    home: TempDir,
    pub server: Option<String>,
    pub token: &'static str,
}

impl User {
    pub fn offline() -> Self {
        let home = TempDir::new().unwrap();
        fs::create_dir(home.path().join("work")).unwrap();
        Self { home, server: None, token: "alice" }
    }

    pub fn at(origin: String, token: &'static str) -> Self {
        Self { server: Some(origin), token, ..Self::offline() }
    }

    pub fn home(&self) -> PathBuf {
        self.home.path().canonicalize().unwrap()
    }

    pub fn work(&self) -> PathBuf {
        self.home().join("work")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.work().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_permdock"));
        command.args(args).current_dir(self.work()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.home());
        command.env("PERMDOCK_TOKEN", self.token);
        command.envs(self.server.iter().map(|url| ("PERMDOCK_SERVER", url)));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn permdock(&self, args: &[&str]) -> Ended {
        end(&mut self.command(args))
    }

    pub fn run_command(&self, options: &[&str], argv: &[&str]) -> Command {
        self.command(&[&["run"], options, &["--"], argv].concat())
    }

    pub fn run(&self, options: &[&str], argv: &[&str]) -> Ended {
        end(&mut self.run_command(options, argv))
    }

    /// Returns once the request is recorded.
    pub fn start(&self, options: &[&str], argv: &[&str]) -> Waiting {
        let mut child = self.run_command(options, argv).spawn().unwrap();
        let mut line = String::new();
        BufReader::with_capacity(1, child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.contains("is pending"), "{line}");
        Waiting { id: line.split(' ').nth(2).unwrap().to_owned(), child }
    }

    pub fn event(&self, tool: &str, input: Value) -> Value {
        json!({
            "session_id": "one",
            "tool_use_id": "first",
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "cwd": self.work(),
            "tool_name": tool,
            "tool_input": input,
        })
    }

    /// Starts the hook on `rules.toml`.
    pub fn hook(&self, options: &[&str], event: impl ToString) -> Child {
        let args = [&["hook", "pre-tool-use", "--rules", "rules.toml"], options].concat();
        let mut child = self.command(&args).stdin(Stdio::piped()).spawn().unwrap();
        // It may stop before it has read everything.
        _ = child.stdin.take().unwrap().write_all(event.to_string().as_bytes());
        child
    }
}

pub struct Waiting {
    pub id: String,
    pub child: Child,
}

impl Waiting {
    pub fn end(self) -> Ended {
        self.child.into()
    }

    /// Leaves the request pending.
    pub fn abandon(mut self) -> String {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
        self.id
    }
}

#[derive(Debug)]
pub struct Ended {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn end(command: &mut Command) -> Ended {
    command.spawn().unwrap().into()
}

impl From<Child> for Ended {
    fn from(child: Child) -> Self {
        let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: status.code(), out: text(stdout), err: text(stderr) }
    }
}

impl Ended {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no {text:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert_eq!((self.code, self.out.as_str()), (Some(0), text), "{self:?}");
        self
    }

    /// It ended with this code and message, and printed nothing.
    #[track_caller]
    pub fn stops(self, code: i32, text: &str) -> Self {
        assert_eq!(self.out, "", "{self:?}");
        self.exits(code).says(text)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

/// Checks the hook's decision, and returns its reason.
#[track_caller]
pub fn decides(hook: Child, decision: &str) -> String {
    let output = &Ended::from(hook).exits(0).json()["hookSpecificOutput"];
    assert_eq!(output["hookEventName"], "PreToolUse");
    assert_eq!(output["permissionDecision"], decision, "{output}");
    output["permissionDecisionReason"].as_str().unwrap().to_owned()
}

/// Bob approves or rejects.
pub async fn answer(server: &Server, id: &str, verdict: &str) {
    let call = server.post(&format!("/approvals/{id}/{verdict}")).by("bob");
    call.json(json!({ "note": "as agreed" })).await.expect(200);
}

pub async fn request(server: &Server, id: &str) -> Value {
    server.get(&format!("/approvals/{id}")).by("alice").await.expect(200).json
}

/// The ids of what Bob may answer.
pub async fn pending(server: &Server) -> Vec<String> {
    let page = server.get("/approvals/pending").by("bob").await.expect(200);
    page.ids().into_iter().map(str::to_owned).collect()
}
