use std::thread;

use permdock_agents::Answer::{Allow, Deny};
use permdock_agents::{Because, Ruling, ToolCall, ToolRules, tool_rules};
use serde_json::json;

use crate::{bash, fetch, file, workspace};

/// Decides and shows a call on a small stack.
fn ruling(call: &ToolCall) -> Ruling {
    let rules = tool_rules! { mode: Bypass, allow_bypass: true, deny: ["bash(rm:*)"] };
    let work = || {
        assert!(call.summary().chars().count() <= 200);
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
        bash(&nested("a | ", "", 1000)),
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
        "cat a | sort | uniq > b\n".repeat(500),
    ];
    for command in commands {
        assert_eq!(ruling(&bash(&command)).answer, Allow, "{}", &command[..40]);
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
            for (close, end) in [(close, ""), ("", ""), ("", " |"), ("", " )")] {
                let command = format!("rm x; {}{end}", nested(open, close, depth));
                let t = std::time::Instant::now(); // TIMING
                assert_eq!(ruling(&bash(&command)).answer, Deny, "{open} {depth}");
                if t.elapsed().as_millis() > 400 {
                    eprintln!("{open:?} {close:?} {end} {depth} {:?}", t.elapsed());
                } // TIMING
            }
        }
    }
}
