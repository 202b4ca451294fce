//! A summary is the whole call, in a frame that the call cannot imitate.

use permdock_agents::ToolCall;
use serde_json::{Value, json};

use crate::bash;

fn summary(tool: &str, input: Value) -> String {
    ToolCall::new(tool, input).summary()
}

#[test]
fn a_command_is_never_cut() {
    let command = format!("echo {}{}; git push --force", "é".repeat(20_000), " ".repeat(300));
    assert!(bash(&command).summary() == command);
    let program = format!("./{}/rm", "a".repeat(200));
    assert_eq!(bash(&program).programs(), [program]);
    let input = json!({ "command": "cd a\nmake", "dangerouslyDisableSandbox": true });
    assert_eq!(summary("bash", input), "cd a\n┆ make\ndangerouslyDisableSandbox: true");
}

#[test]
fn a_write_shows_its_content() {
    let input = json!({ "path": "a.rs", "content": "fn a() {\n\tb(\"c\");\n}" });
    assert_eq!(summary("write", input), "a.rs\ncontent:\n┆ fn a() {\n┆ \tb(\"c\");\n┆ }");
    assert_eq!(summary("write", json!({ "path": "a", "content": "" })), "a\ncontent: \"\"");
    let input = json!({ "path": "a.ipynb", "cell_id": "c1", "new_source": "a\nb" });
    assert_eq!(summary("notebook_edit", input), "a.ipynb\ncell_id: \"c1\"\nnew_source:\n┆ a\n┆ b");
}

#[test]
fn an_edit_shows_a_diff() {
    let edit = |old, new| json!({ "path": "a", "old_string": old, "new_string": new });
    let diffs = [
        ("a\nb\nc", "a\nx\ny\nc", "┆ a\n- b\n+ x\n+ y\n┆ c"),
        ("a", "a\na", "┆ a\n+ a"),
        ("a\n", "a", "┆ a\n- "),
        ("a", "", "- a"),
        ("TOKEN=fake1", "TOKEN=fake2", "- TOKEN=[redacted]\n+ TOKEN=[redacted]"),
    ];
    for (old, new, diff) in diffs {
        assert_eq!(summary("edit", edit(old, new)), format!("a\nold_string → new_string:\n{diff}"));
    }
    let edits = json!([
        { "old_string": "a", "new_string": "b" },
        { "old_string": "c", "new_string": "d", "replace_all": true },
    ]);
    let lines = [
        "a",
        "edits:",
        "  [0]:",
        "    old_string → new_string:",
        "- a",
        "+ b",
        "  [1]:",
        "    replace_all: true",
        "    old_string → new_string:",
        "- c",
        "+ d",
    ];
    assert_eq!(summary("edit", json!({ "path": "a", "edits": edits })), lines.join("\n"));
}

#[test]
fn every_other_member_is_shown() {
    let fetch = json!({ "url": "https://a.test", "method": "DELETE" });
    assert_eq!(summary("web_fetch", fetch), "https://a.test\nmethod: \"DELETE\"");
    let agent = json!({ "agent": "ops", "prompt": "one\ntwo" });
    assert_eq!(summary("spawn_agent", agent), "ops\nprompt:\n┆ one\n┆ two");
    let mail = json!({ "to": ["a", "b"], "mail": { "body": "one\ntwo" } });
    assert_eq!(summary("send", mail), "mail:\n  body:\n┆ one\n┆ two\nto: [\"a\",\"b\"]");
    let long = json!({ "a": "x".repeat(300), "z": 1 });
    assert_eq!(summary("pay", long.clone()), long.to_string());
    assert_eq!(summary("bash", json!({ "command": ["rm"] })), r#"{"command":["rm"]}"#);
    assert_eq!(summary("pay", json!("a\nb")), "┆ a\n┆ b");
}

#[test]
fn what_is_unseen_is_spelled_out() {
    let command = "a \u{1b}[2K\r\u{202e}\u{2028}\u{a0}\u{3164}\u{e0041}\u{e0100} é हिंदी";
    let shown = r"a \u{1b}[2K\u{d}\u{202e}\u{2028}\u{a0}\u{3164}\u{e0041}\u{e0100} é हिंदी";
    assert_eq!(bash(command).summary(), shown);
}

#[test]
fn content_cannot_pass_for_the_frame() {
    assert_eq!(bash("ls\ndescription: a; rm b").summary(), "ls\n┆ description: a; rm b");
    assert_eq!(bash(r"rm [redacted] \u{1b}").summary(), r"rm \u{5b}redacted] \u{5c}u{1b}");
    let write = json!({ "path": "a\ncontent: \"\"", "b\nc": 1, "+ d": "e\n- f" });
    let lines = [r#"a\u{a}content: """#, r#""+ d":"#, "┆ e", "┆ - f", r#""b\nc": 1"#];
    assert_eq!(summary("write", write), lines.join("\n"));
}

#[test]
fn a_large_call_is_shown_whole_whatever_its_shape() {
    let shapes =
        ["\n", "token=", "token=\"", "://a:", "/?a=%3D", "docker ", "-p ", "eyJ", "echo a|", "$a"];
    for shape in shapes {
        let text = format!("{}\nthe end", shape.repeat((256 << 10) / shape.len()));
        let input = json!({ "path": ".env", "old_string": "a", "new_string": text });
        assert!(summary("edit", input).ends_with("\n+ the end"), "{shape}");
    }
}
