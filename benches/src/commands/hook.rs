//! The Claude Code hook as a whole process, beside the same binary printing its version.

use std::fs::{self, File};
use std::process::Command;

use super::binary;
use crate::Result;
use crate::office::TOOL_RULES;
use crate::report::{Target, ratio, time};
use crate::scratch::{BENCHES, directory};
use crate::timing::race_for;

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
    fs::write(project.join("rules.toml"), TOOL_RULES)?;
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
