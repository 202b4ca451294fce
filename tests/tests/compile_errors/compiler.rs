//! Checks a file with rustc, against the libraries that cargo built for these tests.
//!
//! trybuild does the same job, but first builds every dependency again in a folder of its own.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::workspace;

/// The crates that a case may name.
const CRATES: [&str; 10] = [
    "actix_web",
    "axum",
    "payouts",
    "permdock_actix",
    "permdock_agents",
    "permdock_approvals",
    "permdock_axum",
    "permdock_core",
    "rmcp",
    "sea_query",
];

pub struct Compiler {
    libraries: Vec<String>,
}

impl Compiler {
    pub fn new() -> Self {
        let built = built_libraries();
        let folders: BTreeSet<_> = built.iter().map(|(_, file)| file.parent().unwrap()).collect();
        let folders = folders.iter().map(|folder| format!("-Ldependency={}", folder.display()));
        let crates = CRATES.map(|name| {
            let files: Vec<_> = built.iter().filter(|(built, _)| built == name).collect();
            let [(_, file)] = files[..] else { panic!("`{name}` must be built once: {files:?}") };
            format!("--extern={name}={}", file.display())
        });
        Self { libraries: folders.chain(crates).collect() }
    }

    /// Each error and warning as rustc prints it, or `None` if the file compiles.
    pub fn diagnostics(&self, file: &Path) -> Option<Vec<String>> {
        let scratch = tempfile::tempdir().unwrap();
        let output = Command::new(program("RUSTC", "rustc"))
            // rustc quotes our libraries only from the folder in which they were compiled.
            .current_dir(workspace())
            .env("CARGO_CRATE_NAME", "case")
            .args(["--crate-name=case", "--crate-type=lib", "--edition=2024", "--emit=metadata"])
            // Without `--verbose`, a long type is replaced by the name of a temporary file.
            .args(["--error-format=json", "--diagnostic-width=140", "--verbose", "-Adead_code"])
            .args(&self.libraries)
            .arg("--out-dir")
            .args([scratch.path(), file])
            .output()
            .unwrap();
        if output.status.success() {
            return None;
        }
        let printed = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "rustc crashed on {file:?}: {printed}");
        let diagnostics = json_lines(&printed).filter(|diagnostic| {
            let is_summary = diagnostic["message"].as_str().unwrap().starts_with("aborting due to");
            !is_summary && diagnostic["level"] != "failure-note"
        });
        Some(diagnostics.map(|it| it["rendered"].as_str().unwrap().to_owned()).collect())
    }
}

/// The name and file of each library. Under `cargo test --workspace --all-features` they all exist
/// already, and cargo only lists them.
fn built_libraries() -> Vec<(String, PathBuf)> {
    let mut cargo = Command::new(program("CARGO", "cargo"));
    cargo
        .args(["test", "--workspace", "--all-features", "--test=compile_errors", "--no-run"])
        .args(["--message-format=json", "--target-dir"])
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    // Cargo sets these for a test. Some build scripts watch them, and would run again.
    for (name, _) in env::vars_os() {
        let set_by_cargo = ["CARGO_MANIFEST_", "CARGO_PKG_", "OUT_DIR"];
        if set_by_cargo.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    json_lines(&String::from_utf8(output.stdout).unwrap())
        .filter(|message| message["reason"] == "compiler-artifact")
        .filter_map(|artifact| {
            let mut files = artifact["filenames"].as_array()?.iter().filter_map(Value::as_str);
            let library = files.find(|file| file.ends_with(".rlib"))?;
            Some((artifact["target"]["name"].as_str()?.to_owned(), library.into()))
        })
        .collect()
}

fn program(variable: &str, default: &str) -> OsString {
    env::var_os(variable).unwrap_or_else(|| default.into())
}

fn json_lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines().map(|line| serde_json::from_str(line).expect(line))
}
