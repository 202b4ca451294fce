use fastrand::Rng;
use permdock_agents::Answer::{Allow, Ask, Deny};
use permdock_agents::{Mode, Rule, ToolCall, ToolRules, tool_rules};

use crate::{answer, assert_all, bash, fetch, file, tool};

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn jumble(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| pick(rng, pieces)).collect()
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "'\\''"))
}

/// A command that runs `rm`, under a few layers of disguise.
fn denied_command(rng: &mut Rng) -> String {
    let mut command = format!(
        "{}{} x",
        pick(rng, &["", "", "A=1 ", "env ", "sudo -u a ", "nice -n 1 ", "xargs ", ">a ", "time "]),
        pick(rng, &["rm", "/bin/rm", "\"rm\"", "\\rm", "r''m", "$A", "r\\\nm", "$'\\x72m'"]),
    );
    for _ in 0..rng.usize(..3) {
        command = match rng.usize(..9) {
            0 => format!("( {command} )"),
            1 => format!("{{ {command}; }}"),
            2 => format!("echo \"$( {command} )\""),
            3 => format!("sh -c {}", quoted(&command)),
            4 => format!("eval {}", quoted(&command)),
            5 => format!("if ls; then {command}; fi"),
            6 => format!("cat <( {command} )"),
            7 => format!("echo ${{a:-$( {command} )}}"),
            _ => format!("ls | {command}"),
        };
    }
    command
}

#[test]
fn appending_a_denied_command_to_an_allowed_one_is_never_allowed() {
    let narrow = tool_rules! { allow: ["bash(echo:*)", "bash(rm:*)"], deny: ["bash(rm:*)"] };
    let wide =
        tool_rules! { mode: Bypass, allow_bypass: true, allow: ["bash"], deny: ["bash(rm:*)"] };
    // Each piece is whole, so that what is appended is a command of its own.
    let pieces = [
        " ", " ", " ", "a", "'b c'", "\"d\"", "\\;", "\\ ", "=", "==", "=~", "{", "}", "[", "]",
        "a#", "$a", "${a}", "$(ls)", "`ls`", "$'\\\\'", "-n", "é", "\r", "\\\n", "''", "\\\\", "$",
        "!", "*", " 2>&1 ", " >a ", "1", "\"$\"", "\\'",
    ];
    let joints =
        ["; ", ";", " && ", "||", " | ", "|", " & ", "\n", "\n\n", " # a\n", "\n\\\n", " |& "];
    let (mut rng, mut tried) = (Rng::with_seed(8), 0);
    for _ in 0..4000 {
        let allowed = format!("echo {}", jumble(&mut rng, &pieces, 5));
        let joined = format!("{allowed}{}{}", pick(&mut rng, &joints), denied_command(&mut rng));
        for rules in [&narrow, &wide] {
            if answer(rules, &bash(&allowed)) == Allow {
                tried += 1;
                let is_spelled_out = !joined.contains("$A") && !joined.contains("x72");
                let least = if is_spelled_out { Deny } else { Ask };
                assert!(answer(rules, &bash(&joined)) >= least, "{joined:?}");
            }
        }
    }
    assert!(tried > 2000, "{tried}");
}

fn random_rules(rng: &mut Rng) -> ToolRules {
    let mut text = "allow_bypass = true\n".to_owned();
    for list in ["allow", "ask", "deny"] {
        let rules: Vec<_> = (0..rng.usize(..3)).map(|_| pick(rng, RULES)).collect();
        text += &format!("{list} = {rules:?}\n");
    }
    let rules = ToolRules::from_toml(&text).unwrap();
    if rng.bool() { rules } else { rules.with_mode(rng.choice(MODES).unwrap()).unwrap() }
}

const MODES: [Mode; 5] =
    [Mode::Default, Mode::AcceptEdits, Mode::Plan, Mode::DontAsk, Mode::Bypass];
const RULES: &[&str] = &[
    "*",
    "bash",
    "bash(ls:*)",
    "bash(rm:*)",
    "read",
    "read(src/**)",
    "edit",
    "edit(src/**)",
    "pay",
    "web_fetch(domain:a.test)",
];

#[test]
fn a_ceiling_never_widens() {
    let calls = [
        bash("ls"),
        bash("ls; rm x"),
        bash("$A"),
        file("read", "src/a"),
        file("read", "/a"),
        file("edit", "src/a"),
        file("edit", ".git/a"),
        fetch("https://a.test"),
        tool("pay"),
    ];
    let mut rng = Rng::with_seed(4);
    for _ in 0..200 {
        let [own, first, second] = [(); 3].map(|()| random_rules(&mut rng));
        let second = second.with_mode(second.mode()).unwrap();
        let capped = own.capped_by(&first);
        let stacked = own.capped_by(&first.capped_by(&second));
        let loosened = stacked.with_mode(Mode::Bypass).unwrap().with_allow("*".parse().unwrap());
        for call in &calls {
            assert!(answer(&capped, call) >= answer(&own, call), "{capped:?} {call:?}");
            assert!(answer(&stacked, call) >= answer(&capped, call), "{stacked:?} {call:?}");
            assert!(answer(&loosened, call) >= answer(&second, call), "{loosened:?} {call:?}");
        }
    }
}

/// Checks that each generated rule which the grammar accepts allows and denies its example.
fn assert_accepted_rules_match(mut generate: impl FnMut(&mut Rng) -> (String, ToolCall)) {
    let (mut rng, mut accepted) = (Rng::with_seed(2), 0);
    for _ in 0..1500 {
        let (text, example) = generate(&mut rng);
        let Ok(rule) = text.parse::<Rule>() else { continue };
        accepted += 1;
        assert_eq!(answer(&ToolRules::default().with_allow(rule), &example), Allow, "{text}");
        let denying = ToolRules::from_toml(&format!("deny = [{text:?}]")).unwrap();
        assert_all(&denying, Deny, [example]);
    }
    assert!(accepted > 150, "{accepted}");
}

#[test]
fn an_accepted_command_matches_itself() {
    let pieces = [
        "a", "b", " ", " ", "-", "=", "'", "\"", "'$ ;'", "\"*\"", "/", ":", "#", "~", "!", "é",
        "1", ",", "%", "@", "+", "^", ".", "$", "a*", "in",
    ];
    assert_accepted_rules_match(|rng| {
        let command = format!("run {}", jumble(rng, &pieces, 6));
        (format!("bash({command})"), bash(&command))
    });
}

#[test]
fn an_accepted_glob_matches_a_path() {
    let pieces = [
        ("a", "a"),
        ("B", "B"),
        ("/c", "/c"),
        ("*", "x"),
        ("?", "x"),
        ("/**/d", "/x/y/d"),
        ("[a-c]", "b"),
        ("[!a-z]", "Q"),
        ("{e,f}", "f"),
        ("{*.g,h}", "x.g"),
        (".", "."),
        (" ", " "),
        ("é", "é"),
        ("[", "["),
        ("{", "{"),
        ("(", "("),
        ("+", "+"),
        ("!", "!"),
    ];
    assert_accepted_rules_match(|rng| {
        let (pattern, path): (String, String) =
            (0..rng.usize(1..5)).map(|_| pieces[rng.usize(..pieces.len())]).unzip();
        (format!("edit(x{pattern})"), file("edit", &format!("x{path}")))
    });
}

#[test]
fn an_accepted_domain_matches_its_address() {
    let pieces = ["a", "B", ".", ".", "-", "_", "1", "0x", "256", "01", "192.0.2.1", ".test", ":"];
    assert_accepted_rules_match(|rng| {
        let host = jumble(rng, &pieces, 4);
        (format!("web_fetch(domain:{host})"), fetch(&format!("https://{host}/")))
    });
}
