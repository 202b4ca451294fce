//! A small app with a clock that tests move, and a way to run the binary beside it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use permdock_approvals::evidence::SigningKey;
use permdock_approvals::store::Store;
use permdock_approvals::{PermDock, Refusal, Request, SqliteStore, Timestamp};
use permdock_core::Token;
use permdock_core::prelude::*;
use serde_json::Value;
use tempfile::TempDir;

pub const IBAN: &str = "DE02 1203 0000";
pub const NOTE: &str = "checked by phone";
pub const DATABASE: &str = "sqlite://bank.db";

pub struct User {
    name: &'static str,
    org: String,
    role: Role,
}

#[derive(serde::Serialize)]
pub struct Transfer {
    cents: u64,
    iban: &'static str,
}

define_permissions! {
    principal: User { id: name, tenant: org, roles: role },
    roles: [Clerk, Treasurer],
    transfer { collection: [Start(Transfer)] },
}

#[policy]
fn transfers() {
    allow(transfer::Start)
        .to(Role::Clerk)
        .approval(by(Role::Treasurer).ttl("30m").show([cents, iban]));
}

pub fn clerk(org: &str) -> permdock_core::Subject<All> {
    Subject::new(User { name: "carl", org: org.into(), role: Role::Clerk })
}

pub fn treasurer(org: &str) -> permdock_core::Subject<All> {
    Subject::new(User { name: "tess", org: org.into(), role: Role::Treasurer }).human()
}

fn pem(label: &str, prefix: &str, key: &[u8]) -> String {
    let der = [&STANDARD.decode(prefix).unwrap(), key].concat();
    format!("-----BEGIN {label} KEY-----\n{}\n-----END {label} KEY-----\n", STANDARD.encode(der))
}

fn private_pem(seed: u8) -> String {
    pem("PRIVATE", "MC4CAQAwBQYDK2VwBCIEIA==", &[seed; 32])
}

pub fn key(seed: u8) -> SigningKey {
    SigningKey::from_pem(&private_pem(seed)).unwrap()
}

/// A folder with `bank.db`, the app's `key.pem` and `key.pub`, and `other.pem` and `other.pub`.
pub struct Bank {
    pub permdock: PermDock<All>,
    database: String,
    now: Arc<AtomicI64>,
    folder: TempDir,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn says(&self, code: i32, text: &str) {
        let said = if code == 0 { &self.out } else { &self.err };
        assert!(
            self.code == code && said.contains(text),
            "{}: {}{}",
            self.code,
            self.out,
            self.err
        );
    }
}

impl Bank {
    pub async fn new() -> Self {
        Self::within(TempDir::new().unwrap()).await
    }

    pub async fn within(folder: TempDir) -> Self {
        let url = format!("sqlite://{}", folder.path().join("bank.db").display());
        Self::on(SqliteStore::open(&url).await.unwrap(), DATABASE, folder)
    }

    /// `database` is the store's URL, as the binary is given it.
    pub fn on(store: impl Store, database: &str, folder: TempDir) -> Self {
        for (name, seed) in [("key", 1), ("other", 2)] {
            let x = URL_SAFE_NO_PAD.decode(key(seed).public_key().jwk()["x"].as_str().unwrap());
            let public = pem("PUBLIC", "MCowBQYDK2VwAyEA", &x.unwrap());
            fs::write(folder.path().join(format!("{name}.pem")), private_pem(seed)).unwrap();
            fs::write(folder.path().join(format!("{name}.pub")), public).unwrap();
        }
        let now = Arc::new(AtomicI64::new(1_800_000_000));
        let clock = Arc::clone(&now);
        let permdock = PermDock::builder()
            .store(store)
            .signing_key(key(1))
            .clock(move || Timestamp::from_second(clock.load(Ordering::SeqCst)).unwrap())
            .build()
            .unwrap();
        Self { permdock, database: database.to_owned(), now, folder }
    }

    /// An export has the header, acme's head on line 1 (from 0) and its records on 2 to 9, then
    /// globex's head and two records, then the end.
    pub async fn with_history() -> (Self, [Request; 4]) {
        Self::new().await.after_history().await
    }

    pub async fn after_history(self) -> (Self, [Request; 4]) {
        let paid = self.approved("acme", 111_222_333).await;
        assert!(self.resume("acme", 111_222_333, paid.token).await);
        let refused = self.ask("acme", 2).await;
        self.permdock.reject(&treasurer("acme"), refused.id, Some(NOTE)).await.unwrap();
        let (ignored, foreign) = (self.ask("acme", 3).await, self.ask("globex", 4).await);
        self.pass_an_hour().await;
        (self, [paid, refused, ignored, foreign])
    }

    pub async fn pass_an_hour(&self) {
        self.now.fetch_add(3_600, Ordering::SeqCst);
        self.permdock.sweep().await.unwrap();
        self.seal().await;
    }

    pub async fn seal(&self) {
        self.permdock.flush().await;
    }

    pub async fn ask(&self, org: &str, cents: u64) -> Request {
        match self
            .permdock
            .enforce(&clerk(org), transfer::Start, &Transfer { cents, iban: IBAN })
            .await
        {
            Err(Refusal::ApprovalRequired(request)) => Request::clone(&request),
            other => panic!("expected a request, got {other:?}"),
        }
    }

    pub async fn approved(&self, org: &str, cents: u64) -> Request {
        let id = self.ask(org, cents).await.id;
        self.permdock.approve(&treasurer(org), id, Some(NOTE)).await.unwrap()
    }

    pub async fn resume(&self, org: &str, cents: u64, token: Token) -> bool {
        let call = Transfer { cents, iban: IBAN };
        self.permdock.resume(&clerk(org), transfer::Start, &call, token).await.is_ok()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn run(&self, args: &str) -> Ran {
        self.run_with(args, |command| command)
    }

    pub fn run_with(&self, args: &str, set: impl FnOnce(&mut Command) -> &mut Command) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_permdock"));
        command.args(args.split_whitespace()).current_dir(&self.folder);
        let output = set(command.env_remove("PERMDOCK_DATABASE_URL")).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Ran { code: output.status.code().unwrap(), out, err }
    }

    pub fn export(&self, args: &str) -> String {
        let ran = self.run(&format!("evidence export --database {} {args}", self.database));
        ran.says(0, r#"{"end":"#);
        ran.out
    }

    /// Through standard input.
    pub fn verify(&self, export: impl AsRef<[u8]>, args: &str) -> Ran {
        fs::write(self.path("input"), export).unwrap();
        let input = File::open(self.path("input")).unwrap();
        self.run_with(&format!("evidence verify {args}"), |command| command.stdin(input))
    }
}

pub fn entries(export: &str) -> Vec<Value> {
    let lines = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter_map(|line| line.pointer("/record/entry").cloned()).collect()
}
