//! The Claude Code hook as a whole process, beside the same binary printing its version.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::report::{Target, ratio, time};
use crate::scratch::{BENCHES, directory};
use crate::timing::race_for;

const RULES: &str = r#"
mode = "accept_edits"
allow = [
  "bash(git status)", "bash(git diff:*)", "bash(git log:*)", "bash(git add:*)",
  "bash(cargo build:*)", "bash(cargo test:*)", "bash(cargo clippy:*)", "bash(npm test:*)",
  "bash(ls:*)", "bash(tail:*)", "edit(src/**)", "edit(tests/**)", "write(docs/**/*.md)",
  "web_fetch(domain:docs.rs)", "web_fetch(domain:*.rust-lang.org)", "spawn_agent(Explore)",
]
ask = ["bash(git push:*)", "bash(cargo publish:*)", "edit(Cargo.toml)", "edit(migrations/**)"]
deny = [
  "bash(rm:*)", "bash(curl:*)", "bash(sudo:*)", "read(secrets/**)", "read(.env*)", "read(*.pem)",
  "edit(*.lock)", "mcp__github__*",
]
"#;

/// Each is allowed, so no step of the decision is skipped.
const CALLS: [(&str, &str); 4] = [
    ("Bash", r#"{"command":"git status && cargo test --workspace 2>&1 | tail -n 20"}"#),
    ("Read", r#"{"file_path":"CWD/src/lib.rs"}"#),
    ("Edit", r#"{"file_path":"CWD/src/lib.rs","old_string":"one","new_string":"two"}"#),
    ("WebFetch", r#"{"url":"https://doc.rust-lang.org/std/","prompt":"List the modules"}"#),
];

pub fn run() -> Result {
    let (binary, project) = (binary()?, directory("hook")?.canonicalize()?);
    fs::create_dir_all(project.join("src"))?;
    fs::write(project.join("src/lib.rs"), "one")?;
    fs::write(project.join("rules.toml"), RULES)?;
    let event = project.join("event.json");
    let start = |arguments: &[&str]| -> Result<String> {
        let mut command = Command::new(&binary);
        command.args(arguments).current_dir(&project).stdin(File::open(&event)?);
        command.env_clear().env("HOME", BENCHES).env("CLAUDE_PROJECT_DIR", &project);
        Ok(String::from_utf8(command.output()?.stdout)?)
    };
    let hook = || start(&["hook", "pre-tool-use", "--rules", "rules.toml"]);
    for (tool, input) in CALLS {
        let json = format!(r#"{{"cwd":"CWD","tool_name":"{tool}","tool_input":{input}}}"#);
        fs::write(&event, json.replace("CWD", &project.to_string_lossy()))?;
        if !hook()?.contains(r#""permissionDecision":"allow""#) {
            return Err(format!("the hook does not allow {tool}").into());
        }
        let [version, hook] =
            race_for(501, 1, [&mut || drop(start(&["--version"])), &mut || drop(hook())]);
        time("permdock --version", version);
        time(&format!("hook, {tool}"), hook);
        ratio(&format!("hook, {tool} / --version"), hook / version, Target::AtMost(2.0));
    }
    Ok(())
}

/// `PERMDOCK_BINARY`, or else a release build of this checkout.
fn binary() -> Result<PathBuf> {
    if let Some(binary) = std::env::var_os("PERMDOCK_BINARY") {
        return Ok(fs::canonicalize(binary)?);
    }
    let target = directory("hook-target")?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "-p", "permdock-cli"]);
    cargo.current_dir(Path::new(BENCHES).join("..")).env("CARGO_TARGET_DIR", &target);
    if !cargo.status()?.success() {
        return Err("cargo could not build permdock".into());
    }
    Ok(target.join("release/permdock"))
}
