use std::fs;
use std::process::Command;

use permdock_core::catalog::Catalog;
use serde_json::Value;

#[allow(dead_code)]
pub struct User {
    pub id: u64,
    pub org: u64,
    pub roles: Vec<&'static str>,
    pub staff: Vec<&'static str>,
    pub plans: Vec<&'static str>,
}

#[derive(Debug, Default, serde::Serialize)]
pub struct Bill {
    pub id: u64,
    pub org: u64,
    pub author: u64,
    pub payee: u64,
    pub amount: i64,
    pub locked: bool,
    pub note: String,
}

impl Bill {
    /// Panics on an amount of 0, without the panic hook's output.
    pub fn is_odd(&self) -> bool {
        if self.amount == 0 {
            std::panic::resume_unwind(Box::new(()))
        } else {
            self.amount % 2 == 1
        }
    }
}

/// Declares the usual vocabulary, with these rules.
macro_rules! bills {
    ($($rules:tt)*) => {
        use permdock_core::prelude::*;
        use crate::review::support::{Bill, User};

        define_permissions! {
            principal: User { id: id, tenant: org, roles: roles, global_roles: staff, plans: plans },
            roles: [Viewer, Clerk: Viewer, Finance, Cfo: Finance],
            global_roles: [Support],
            plans: [Free, Pro: Free],
            bill: Bill { id: id, tenant: org, version: amount, actions: [Pay] },
        }

        #[policy]
        fn rules() { $($rules)* }
    };
}

/// The catalog of the policy that these items declare.
macro_rules! catalog_of {
    ($($items:tt)*) => {{
        mod declared {
            #[allow(unused_imports)]
            use super::*;
            $($items)*
        }
        permdock_core::catalog::Catalog::of::<declared::All>()
    }};
}

macro_rules! catalog {
    ($($rules:tt)*) => { catalog_of! { bills! { $($rules)* } } };
}

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// Runs the binary with the files as its last arguments.
pub fn run(arguments: &str, files: &[&[u8]]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_permdock"));
    command.current_dir(&folder).args(arguments.split(' '));
    for (position, bytes) in files.iter().enumerate() {
        let name = format!("{position}.json");
        fs::write(folder.path().join(&name), bytes).unwrap();
        command.arg(name);
    }
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    Run { code: output.status.code().unwrap(), out, err }
}

pub fn json(catalog: &Catalog) -> Value {
    serde_json::from_str(&catalog.to_json()).unwrap()
}

/// Each change as `kind subject: message`, having checked the exit code against them.
pub fn diff_json(old: &str, new: &str) -> Vec<String> {
    let run = run("diff --format json --fail-on-widening", &[old.as_bytes(), new.as_bytes()]);
    let report: Value = serde_json::from_str(&run.out).expect(&run.err);
    let changes = lines(&report["changes"]);
    let widens = changes.iter().any(|line| is_widening(line));
    assert_eq!((run.code, &report["widens"]), (widens.into(), &widens.into()));
    changes
}

pub fn lines(entries: &Value) -> Vec<String> {
    let line = |entry: &Value| {
        let [kind, subject, message] =
            ["kind", "subject", "message"].map(|key| entry[key].as_str().unwrap());
        format!("{kind} {subject}: {message}")
    };
    entries.as_array().unwrap().iter().map(line).collect()
}

pub fn is_widening(line: &str) -> bool {
    line.starts_with("widened") || line.starts_with("uncompared")
}

pub fn diff(old: &Catalog, new: &Catalog) -> Vec<String> {
    diff_json(&old.to_json(), &new.to_json())
}

#[track_caller]
pub fn says(old: &Catalog, new: &Catalog, expected: &str) {
    let changes = diff(old, new);
    assert!(changes.iter().any(|line| line.contains(expected)), "no {expected:?} in {changes:#?}");
}

/// The change widens in these words, and undoing it only narrows.
#[track_caller]
pub fn widens(old: &Catalog, new: &Catalog, words: &str) {
    let (forth, back) = (diff(old, new), diff(new, old));
    assert!(
        forth.iter().any(|line| line.starts_with("widened") && line.contains(words)),
        "no {words:?} in {forth:#?}"
    );
    assert!(!back.iter().any(|line| is_widening(line)), "{back:#?}");
    assert!(back.iter().any(|line| line.starts_with("narrowed")), "{back:#?}");
}

#[track_caller]
pub fn may_widen_either_way(one: &Catalog, other: &Catalog) {
    for changes in [diff(one, other), diff(other, one)] {
        assert!(changes.iter().any(|line| is_widening(line)), "{changes:#?}");
    }
}
