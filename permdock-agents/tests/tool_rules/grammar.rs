use permdock_agents::Answer::{Allow, Deny};
use permdock_agents::{Mode, Rule, ToolRules};

use crate::{answer, bash};

#[test]
fn a_rule_that_could_never_match_is_refused_with_its_cause() {
    let cases = [
        ("", "empty"),
        ("Bash(ls)", "lower snake case"),
        ("Bash", "lower snake case"),
        ("WebFetch", "lower snake case"),
        ("MultiEdit", "`edit`"),
        ("bsah(ls)", "take a specifier"),
        ("mcp__a__*(b)", "take a specifier"),
        ("mcp__github", "__*"),
        ("a*b", "may end in"),
        ("bash (ls)", "tool's name"),
        ("bash(ls", "closes"),
        ("bash()", "empty"),
        ("bash(:*)", "no program"),
        ("bash(git *)", "only wildcard"),
        ("bash(a && b)", "one simple"),
        ("bash(echo $A)", "literal"),
        ("bash(A=1 ls)", "assignment"),
        ("bash(echo 'a)", "never closed"),
        ("bash(for:*)", "keyword"),
        ("bash(a\nb)", "control"),
        ("read(../a)", "`..`"),
        ("read(!a)", "cannot start"),
        ("read([a)", "[…]"),
        ("read([z-a])", "ascending"),
        ("read({a)", "closed"),
        ("read(a\\b)", "separate folders"),
        ("read(**.rs)", "stands alone"),
        ("read(src:*)", "for commands"),
        ("read($HOME/a)", "not expanded"),
        ("web_fetch(example.com)", "domain:"),
        ("web_fetch(domain:https://a.test)", "no scheme"),
        ("web_fetch(domain:a.test:80)", "port"),
        ("web_fetch(domain:bücher.test)", "punycode"),
        ("web_fetch(domain:0x7f.1)", "IP address"),
        ("spawn_agent(a*)", "agent's name"),
    ];
    for (text, cause) in cases {
        let error = text.parse::<Rule>().map(|_| text).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains(&format!("{text:?}")), "{error}");
    }
}

#[test]
fn a_rule_is_stored_as_its_text() {
    let rule: Rule = serde_json::from_str("\"bash(npm test:*)\"").unwrap();
    assert_eq!(serde_json::to_value(&rule).unwrap(), "bash(npm test:*)");
    assert!(serde_json::from_str::<Rule>("\"Bash\"").is_err());
}

const FILE: &str = r#"mode = "accept_edits"
allow = [
    "bash(git status)", # a comment
]
ask = ['bash(git push:*)']
deny = ["bash(rm:*)"]
protected_paths = [".github/**"]
allow_bypass = true
"#;

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let saved =
        [FILE.into(), FILE.replace('\n', "\r\n"), format!("\u{feff}{FILE}"), FILE.trim().into()];
    for text in saved {
        let rules = ToolRules::from_toml(&text).unwrap();
        assert_eq!(rules.mode(), Mode::AcceptEdits);
        assert_eq!(answer(&rules, &bash("git status")), Allow);
        assert_eq!(answer(&rules.with_mode(Mode::Bypass).unwrap(), &bash("rm x")), Deny);
    }
    assert_eq!(ToolRules::from_toml("").unwrap().mode(), Mode::Default);
}

#[test]
fn a_mistake_in_a_file_has_its_line() {
    let cases = [
        ("\ndenny = []", 2, "unknown field `denny`"),
        ("deny = [\r\n'bash',\r\n'Bash(rm:*)']", 3, "bad rule \"Bash(rm:*)\""),
        ("\u{feff}\nprotected_paths = ['../a']", 2, "`..`"),
        ("\n\nmode = 'acceptEdits'", 3, "accept_edits"),
        ("\nmode = 'bypass'", 2, "allow_bypass"),
        ("deny = 'bash'", 1, "expected a sequence"),
        ("deny = []\ndeny = []", 2, "duplicate"),
        ("\n[permissions]\ndeny = []", 2, "unknown field `permissions`"),
        ("\ndeny = [“bash”]", 2, "quote"),
    ];
    for (text, line, cause) in cases {
        let error = ToolRules::from_toml(text).unwrap_err();
        assert!(error.line() == line && error.to_string().contains(cause), "{text}: {error}");
    }
}
