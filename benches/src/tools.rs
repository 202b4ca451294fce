//! Tool rules by themselves, and behind a gate's thread.

use permdock_agents::{Answer, ToolCall, ToolRules, Workspace};
use serde_json::json;

use crate::office::{self, TOOL_RULES};
use crate::sampling::{sample, timed};
use crate::{Result, runtime, scratch};

const ROUNDS: u64 = 101;

pub fn run() -> Result {
    let workspace = Workspace::on_disk(scratch::directory("tools")?)?;
    let bash = |command: &str| ToolCall::new("bash", json!({ "command": command }));
    let script: Vec<_> = (0..100).map(|n| format!("cargo test --test t{n} | tail -n 5")).collect();
    let content = "fn main() {}\n".repeat(80_000);
    let calls = [
        ("one command", bash("git status")),
        ("a script of 200 commands", bash(&script.join(" && "))),
        ("an edit", ToolCall::new("edit", json!({ "path": "src/lib.rs" }))),
        ("a write of 1 MB", ToolCall::new("write", json!({ "path": "a.rs", "content": content }))),
        ("a fetch", ToolCall::new("web_fetch", json!({ "url": "https://docs.rs/serde" }))),
    ];
    for (size, text) in [("28 rules", TOOL_RULES.to_owned()), ("1,028 rules", many_rules())] {
        sample(11, [format!("parsing {size}")], |_| Ok([timed(|| ToolRules::from_toml(&text)).0]))?;
        let rules = ToolRules::from_toml(&text)?;
        for (label, call) in &calls {
            sample(ROUNDS, [format!("{label}, {size}")], |_| {
                let (time, ruling) = timed(|| rules.decide(call, &workspace));
                assert_eq!(ruling.answer, Answer::Allow, "{label}");
                Ok([time])
            })?;
        }
    }

    let (runtime, permdock, alice) = (runtime()?, office::permdock()?, office::subject("alice"));
    let gate = office::gate()?;
    let thread = gate.thread(&permdock, "run", workspace);
    for (label, call) in &calls {
        sample(ROUNDS, [format!("{label}, through a thread")], |_| {
            let (time, checked) = timed(|| runtime.block_on(thread.check(&alice, call)));
            checked?;
            Ok([time])
        })?;
    }
    Ok(())
}

/// A thousand more, half of them allows and half denies, that match none of the calls.
fn many_rules() -> String {
    let rules = |kind: &str| -> String {
        let rules = |n| {
            format!(
                r#""bash({kind}{n} run:*)", "bash(git {kind}{n}:*)", "edit({kind}{n}/**/*.rs)",
                "read(**/{kind}{n}.key)", "web_fetch(domain:{kind}{n}.example)","#
            )
        };
        format!("{kind} = [{}", (0..100).map(rules).collect::<String>())
    };
    TOOL_RULES.replace("allow = [", &rules("allow")).replace("deny = [", &rules("deny"))
}
