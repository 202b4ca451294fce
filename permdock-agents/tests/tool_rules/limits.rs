use std::thread;

use permdock_agents::Answer::{Allow, Deny};
use permdock_agents::{Because, Ruling, ToolCall, ToolRules, tool_rules};
use serde_json::json;

use crate::{bash, fetch, file, workspace};

/// Decides and shows a call on a small stack.
fn ruling(call: &ToolCall) -> Ruling {
    let rules = tool_rules! { mode: Bypass, allow_bypass: true, deny: ["bash(rm:*)"] };
    let work = || {
        assert!(!call.summary().is_empty());
        rules.decide(call, &workspace())
    };
    thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(512 << 10)
            .spawn_scoped(scope, work)
            .unwrap()
            .join()
            .unwrap()
    })
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}rm x{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn input_past_a_limit_is_refused_even_in_bypass() {
    let calls = [
        bash(&"a".repeat((64 << 10) + 1)),
        bash(&nested("echo $(", ")", 33)),
        bash(&nested("sudo ", "", 33)),
        bash(&nested("eval ", "", 33)),
        file("read", &"a/".repeat(2049)),
        fetch(&format!("https://example.com/{}", "a".repeat(64 << 10))),
        ToolCall::new("pay", (0..65).fold(json!(1), |inner, _| json!([inner]))),
        ToolCall::new("pay", json!("a".repeat(16 << 20))),
    ];
    for (index, call) in calls.iter().enumerate() {
        assert_eq!(ruling(call), Ruling { answer: Deny, reason: Because::TooLarge }, "{index}");
    }
    assert!(ToolRules::from_toml(&"#".repeat((1 << 20) + 1)).is_err());
    assert!(ToolRules::from_toml(&format!("deny = {}", "[".repeat(100_000))).is_err());
}

#[test]
fn long_but_ordinary_commands_are_read() {
    let commands = [
        format!("cat > a.md <<'EOF'\n{}EOF", "| a | (b) | `c` | it's |\n".repeat(2500)),
        format!("{}ls", "cd a && ".repeat(1000)),
        format!("ls {}", "some/file.rs ".repeat(4000)),
        "cat a | sort | uniq > b\n".repeat(250),
    ];
    for command in commands {
        assert_eq!(ruling(&bash(&command)).answer, Allow, "{}", &command[..40]);
    }
}

#[test]
fn a_pipe_past_the_last_that_is_read_hides_nothing() {
    for last in ["a | rm x", "a|rm x", "a=1|rm x", "$(a)|rm x", "a 'b'||rm x", "a >b|rm x"] {
        assert_eq!(
            ruling(&bash(&format!("{}{last}", "a | b\n".repeat(512)))).answer,
            Deny,
            "{last}"
        );
    }
}

#[test]
fn no_shape_overflows_the_stack_or_runs_away() {
    let shapes = [
        ("(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("$(", ")"),
        ("\"$(", ")\""),
        ("$((", "))"),
        ("${a:-", "}"),
        ("${a#", "}"),
        ("${a[", "]}"),
        ("<(", ")"),
        ("a=(", ")"),
        ("`", "`"),
        ("if a; then ", "; fi"),
        ("case a in a) ", " ;; esac"),
        ("f() { ", "; }"),
        ("[[ ! ", " ]]"),
        ("[[ a =~ (", ") ]]"),
        ("! ", ""),
        ("a|", ""),
        ("a|\n", ""),
        ("a&&", ""),
        ("a=1 ", ""),
        (">a ", ""),
        ("cat <<E ", "\nE"),
        ("cat <<E\n$(", ")\nE\n"),
        ("sudo --a ", ""),
        ("--a ", ""),
        ("find -exec ", ""),
        ("watch ", ""),
        ("{a,", "}"),
        ("token=", ""),
        ("'", ""),
    ];
    for (open, close) in shapes {
        for depth in [30, 60_000 / (open.len() + close.len())] {
            for (close, end) in [(close, ""), ("", " |")] {
                let command = format!("rm x; {}{end}", nested(open, close, depth));
                assert_eq!(ruling(&bash(&command)).answer, Deny, "{open} {depth}");
            }
        }
    }
}

#[test]
fn no_text_makes_a_panic() {
    let pieces = [
        "a",
        " ",
        " ",
        "\n",
        "é",
        "日",
        "'",
        "\"",
        "\\",
        "$",
        "(",
        ")",
        "{",
        "}",
        "[",
        "]",
        "`",
        "<<",
        "<",
        ">",
        "|",
        "&",
        ";",
        "#",
        "=",
        "-",
        "*",
        "~",
        "/",
        "..",
        ",",
        ":",
        "@",
        "1",
        "E",
        "\0",
        "sudo ",
        "xargs -I",
        "sh -c ",
        "find -exec ",
        "token",
        "https://",
        "export ",
        "case ",
    ];
    let rules =
        tool_rules! { allow: ["bash(a:*)", "read(a*/b)"], deny: ["bash(a -b c)", "read(*.a)"] };
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text: String =
            (0..rng.usize(..14)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let input = json!({ "command": text, "path": text, "pattern": text, "url": text });
        let tool =
            rng.choice(["bash", "bash", "bash", "glob", "edit", "web_fetch", "pay"]).unwrap();
        let call = ToolCall::new(tool, input);
        assert!(!call.summary().contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
        let ruling = rules.decide(&call, &workspace());
        let is_unknown = call.programs().first().is_some_and(|program| program == "(unknown)");
        assert!(!is_unknown || ruling.answer != Allow, "{text:?}");
        assert!(call.suggested_rules().len() <= 2);
        _ = format!("{tool}({text})").parse::<permdock_agents::Rule>();
    }
}
