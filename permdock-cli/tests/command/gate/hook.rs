//! The hook on its own rules. It only ever parses a command.

use std::io::Write;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::gate::user::{Ended, User, decides};

const RULES: &str = r#"
allow = ["bash(git status)", "bash(npm test:*)", "edit(src/**)", "write(src/**)",
  "web_fetch(domain:*.example.com)", "spawn_agent(Explore)", "mcp__docs__*"]
ask = ["bash(git push:*)"]
deny = ["bash(rm:*)", "read(secrets/**)", "notebook_edit(secrets/**)", "mcp__github__*",
  "spawn_agent(general-purpose)", "web_search"]
"#;

fn user() -> User {
    let user = User::offline();
    user.write("rules.toml", RULES);
    user.write("secrets/a", "");
    user.write("src/lib.rs", "");
    user
}

#[track_caller]
fn check(user: &User, tool: &str, input: Value, decision: &str) -> String {
    println!("{tool} {input}");
    decides(user.hook(&[], user.event(tool, input)), decision)
}

#[test]
fn commands_are_allowed_whole_and_denied_in_any_part() {
    let user = user();
    let bash = |command, decision| check(&user, "Bash", json!({ "command": command }), decision);
    bash("git status", "allow");
    assert!(bash("git status '", "ask").contains("not spelled out"));
    bash("npm test -- --watch", "allow");
    for command in [
        "git push",
        "npm testing",
        "git status $(id)",
        "git status `id`",
        "git status\nid",
        "git status > file",
    ] {
        bash(command, "ask");
    }
    for command in [
        "git status && rm -rf x",
        "/bin/rm x",
        "\"rm\" x",
        "A=1 rm x",
        "env rm x",
        "sudo rm x",
        "sh -c 'rm x'",
    ] {
        assert!(bash(command, "deny").contains("bash(rm:*)"));
    }
}

#[test]
fn a_denied_path_is_denied_by_any_spelling() {
    let user = user();
    symlink(user.work().join("secrets"), user.work().join("link")).unwrap();
    for path in ["src/../secrets/a", "secrets/a", "link/a"] {
        check(&user, "Read", json!({ "file_path": path }), "deny");
        check(&user, "Read", json!({ "file_path": user.work().join(path) }), "deny");
    }
    check(&user, "Read", json!({ "file_path": "secrets/a", "path": "src/lib.rs" }), "deny");
}

#[test]
fn tools_go_by_the_names_that_rules_use() {
    let user = user();
    let (source, secret) = (user.work().join("src/lib.rs"), user.work().join("secrets/a"));
    for (tool, input, decision) in [
        ("Read", json!({ "file_path": source }), "allow"),
        ("Read", json!({ "file_path": user.home().join("elsewhere") }), "ask"),
        ("LSP", json!({ "operation": "hover", "filePath": secret }), "deny"),
        ("NotebookRead", json!({ "notebook_path": secret }), "deny"),
        ("Edit", json!({ "file_path": source, "old_string": "a", "new_string": "b" }), "allow"),
        ("MultiEdit", json!({ "file_path": source, "edits": [] }), "allow"),
        ("Write", json!({ "file_path": source, "content": "" }), "allow"),
        ("Write", json!({ "file_path": "README.md", "content": "" }), "ask"),
        ("NotebookEdit", json!({ "notebook_path": secret, "new_source": "" }), "deny"),
        ("LS", json!({ "path": "src" }), "allow"),
        ("Glob", json!({ "pattern": "*.rs", "path": "src" }), "allow"),
        ("Grep", json!({ "pattern": "key", "path": secret }), "deny"),
        ("WebFetch", json!({ "url": "https://a.example.com/x", "prompt": "" }), "allow"),
        ("WebFetch", json!({ "url": "https://a.example.com@evil.test/" }), "ask"),
        ("WebFetch", json!({ "url": "https://badexample.com/" }), "ask"),
        ("WebSearch", json!({ "query": "rust" }), "deny"),
        ("Agent", json!({ "subagent_type": "Explore", "prompt": "" }), "allow"),
        ("Task", json!({ "prompt": "" }), "deny"),
        ("Monitor", json!({ "command": "rm x" }), "deny"),
        ("PowerShell", json!({ "command": "git status" }), "ask"),
        ("TodoWrite", json!({ "todos": [] }), "allow"),
        ("TaskCreate", json!({ "subject": "" }), "allow"),
        ("ToolSearch", json!({ "query": "" }), "allow"),
        ("mcp__docs__Search", json!({}), "allow"),
        ("mcp__github__merge", json!({}), "deny"),
        ("SomethingNew", json!({}), "ask"),
    ] {
        check(&user, tool, input, decision);
    }
    let event = user.event("SomethingNew", json!({}));
    decides(user.hook(&["--read-only", "something_new"], event), "allow");
}

#[test]
fn the_rules_file_cannot_be_changed_even_in_bypass() {
    let user = user();
    let rules = user.write("rules.toml", "\u{feff}mode = 'bypass'\r\nallow_bypass = true\r\n");
    check(&user, "Write", json!({ "file_path": "other.toml", "content": "" }), "allow");
    check(&user, "Write", json!({ "file_path": rules, "content": "" }), "deny");
    check(&user, "Bash", json!({ "command": "echo > rules.toml" }), "deny");
}

#[test]
fn changing_directory_sheds_no_path_rule() {
    let user = user();
    user.write(".claude/worktrees/fix/secrets/a", "");
    let project = user.work();
    for (cwd, path, decision) in [
        ("secrets", "a", "deny"),
        ("src", "lib.rs", "allow"),
        ("..", "work/secrets/a", "deny"),
        ("..", "elsewhere", "ask"),
        (".claude/worktrees/fix/secrets", "a", "deny"),
        (".claude/worktrees/fix", "../../../secrets/a", "deny"),
        (".claude/worktrees/fix", "a", "allow"),
    ] {
        let mut event = user.event("Read", json!({ "file_path": path }));
        event["cwd"] = json!(project.join(cwd));
        decides(user.hook(&["--project", project.to_str().unwrap()], event), decision);
    }
}

#[test]
fn an_unreadable_event_blocks() {
    let user = user();
    let with = |field: &str, value: Value| {
        let mut event = user.event("Bash", json!({ "command": "git status" }));
        event[field] = value;
        event.to_string()
    };
    let deep = with("tool_input", json!({ "a": "deep" })).replace("\"deep\"", &"[".repeat(100_000));
    for (event, cause) in [
        (String::new(), "EOF"),
        ("{}".to_owned(), "missing field"),
        ("git status".to_owned(), "expected value"),
        (with("cwd", json!("work")), "absolute"),
        (with("hook_event_name", json!("Stop")), "Stop"),
        (with("tool_name", json!("")), "empty"),
        (with("tool_input", json!({ "command": ["git"] })), "tool_input.command"),
        (deep, "recursion limit"),
        (" ".repeat(17 << 20), "16 MiB"),
    ] {
        Ended::from(user.hook(&[], event)).stops(2, cause);
    }
}

#[test]
fn a_huge_or_deep_command_is_not_allowed() {
    let user = user();
    let nested =
        |open: &str, close: &str| open.repeat(20_000) + "git status" + &close.repeat(20_000);
    for command in [nested("$(", ")"), nested("( ", " )"), "git status;".repeat(200_000)] {
        let hook = user.hook(&[], user.event("Bash", json!({ "command": command })));
        let output = Ended::from(hook).exits(0).json();
        assert_ne!(output["hookSpecificOutput"]["permissionDecision"], "allow");
    }
}

#[test]
fn unreadable_rules_and_bad_options_block() {
    let user = User::offline();
    let event = user.event("Read", json!({ "file_path": "a" }));
    let hook = |options: &[&str]| Ended::from(user.hook(options, &event));
    hook(&[]).stops(2, "cannot open rules.toml");
    for (rules, cause) in [
        (&b"allow = []\nalow = []"[..], "line 2"),
        (b"\n\ndeny = ['bash(']", "line 3"),
        (b"\xff\xfem\0", "UTF-8"),
    ] {
        user.write("rules.toml", rules);
        hook(&[]).stops(2, cause).says("rules.toml");
    }
    user.write("rules.toml", "");
    hook(&["--sever"]).stops(2, "--sever");
    hook(&["--server", ""]).stops(2, "URL");
    user.permdock(&["hook"]).stops(2, "pre-tool-use");
    user.permdock(&["hook", "pre-tool-use"]).stops(2, "--rules");
}

#[test]
fn an_answer_that_cannot_be_written_blocks() {
    let (user, (_, closed)) = (user(), std::io::pipe().unwrap());
    let mut command = user.command(&["hook", "pre-tool-use", "--rules", "rules.toml"]);
    let mut hook = command.stdin(Stdio::piped()).stdout(closed).spawn().unwrap();
    let event = user.event("Bash", json!({ "command": "rm x" }));
    hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
    Ended::from(hook).stops(2, "cannot write");
}
