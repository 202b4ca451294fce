use permdock_agents::Answer::{Allow, Ask, Deny};
use permdock_agents::{Because, BypassNotAllowed, Mode, ToolCall, ToolRules, tool_rules};
use serde_json::json;

use crate::{answer, assert_all, bash, fetch, file, tool, workspace};

#[test]
fn the_mode_table() {
    let table = [
        (Mode::Default, [Ask, Ask, Ask]),
        (Mode::AcceptEdits, [Ask, Allow, Ask]),
        (Mode::Plan, [Ask, Deny, Deny]),
        (Mode::DontAsk, [Deny, Deny, Deny]),
        (Mode::Bypass, [Allow, Allow, Allow]),
    ];
    let reads = |path| {
        let input = json!({ "path": path, "pattern": "a" });
        ["read", "ls", "glob", "grep"].map(|tool| ToolCall::new(tool, input.clone()))
    };
    for (mode, [outside, edits, others]) in table {
        let rules =
            tool_rules! { allow_bypass: true }.read_only(["lookup"]).with_mode(mode).unwrap();
        assert_all(&rules, Allow, reads("src"));
        assert_all(&rules, Allow, [tool("lookup"), tool("todo_write")]);
        assert_all(&rules, outside, reads("/srv/application"));
        assert_all(&rules, edits, ["write", "edit", "notebook_edit"].map(|tool| file(tool, "a")));
        let rest = [bash("ls"), fetch("https://example.com"), tool("pay"), file("edit", "../a")];
        assert_all(&rules, others, rest);
    }
}

#[test]
fn the_first_step_that_answers_wins() {
    let rules = tool_rules! {
        allow: ["edit"],
        ask: ["edit(asked)", "edit(denied)", "edit(.git)"],
        deny: ["edit(denied)", "edit(.permdock)"],
    };
    let plan = rules.with_mode(Mode::Plan).unwrap();
    let rule = |text: &str| Because::Rule(text.parse().unwrap());
    let steps = [
        (&plan, ".permdock/a", Deny, Because::ConfigGuard),
        (&plan, ".git/denied", Deny, rule("edit(denied)")),
        (&plan, ".git/a", Deny, Because::Mode(Mode::Plan)),
        (&rules, ".git/a", Ask, Because::ProtectedPath(".git".into())),
        (&rules, "asked", Ask, rule("edit(asked)")),
        (&rules, "a", Allow, rule("edit")),
        (&ToolRules::default(), "a", Ask, Because::Mode(Mode::Default)),
    ];
    for (rules, path, answer, reason) in steps {
        let ruling = rules.decide(&file("write", path), &workspace());
        assert_eq!((ruling.answer, ruling.reason), (answer, reason), "{path}");
    }
    let unattended = rules.with_mode(Mode::DontAsk).unwrap();
    assert_all(&unattended, Deny, [file("edit", "asked"), file("edit", ".git/a")]);
    assert_all(&unattended, Allow, [file("edit", "a")]);
}

#[test]
fn bypass_must_be_allowed() {
    assert_eq!(ToolRules::default().with_mode(Mode::Bypass).err(), Some(BypassNotAllowed));
}

#[test]
fn only_the_apps_own_tools_can_be_declared_read_only() {
    let rules = tool_rules! { ask: ["peek"] }.read_only(["bash", "write", "peek"]);
    assert_all(&rules, Ask, [bash("ls"), file("write", "a"), tool("peek")]);
}

#[test]
fn the_config_is_guarded_in_every_mode() {
    let rules = tool_rules! { mode: Bypass, allow_bypass: true, allow: ["*"] }
        .read_only(["lookup"])
        .guarding("/etc/agent/limits.toml");
    let paths = [".permdock/a", "a/../.PermDock/b", "/x/permdock.toml", "/etc/agent/limits.toml"];
    assert_all(&rules, Deny, paths.map(|path| file("write", path)));
    assert_all(&rules, Allow, paths.map(|path| file("read", path)));
    let commands = [
        "echo > permdock.toml",
        "rm -r .perm'dock'",
        "rm .permd*/a",
        "cp a --to=.permdock",
        "cd /etc/agent; rm limits.toml",
        "sh -c 'rm perm\"\"dock.toml'",
        "A=.perm''dock; rm $A",
        "cd /etc; rm agent/limits.toml",
        "rm $A/limits.toml ./limits.toml",
    ];
    assert_all(&rules, Deny, commands.map(bash));
    let near = ["mv /etc/agent old", "tee /etc/agent/*.toml", "rm perm*.toml", "ls bin/perm*"];
    assert_all(&rules, Ask, near.map(bash));
    let nested = json!({ "moves": [{ "to": "a/.permdock/rules.toml" }] });
    assert_all(&rules, Deny, [ToolCall::new("mcp__fs__move", nested.clone())]);
    let harmless = [
        ToolCall::new("lookup", nested),
        ToolCall::new("write", json!({ "path": "README.md", "content": "See permdock.toml" })),
        file("write", "limits.toml"),
        bash("cat docs/limits.toml; cargo test agent; ls . .."),
        ToolCall::new("spawn_agent", json!({ "agent": "a", "prompt": "Explain permdock.toml" })),
        bash("ls permdock-core *.toml * && curl https://docs.permdock.example"),
    ];
    assert_all(&rules, Allow, harmless);
}

#[test]
fn protected_paths_ask_even_in_bypass() {
    let rules = tool_rules! {
        mode: Bypass, allow_bypass: true, allow: ["edit"], protected_paths: [".github/**"],
    };
    let paths = [
        ".git/hooks/a",
        "sub/.GIT/config",
        ".claude/settings.json",
        ".mcp.json",
        "/home/me/.bashrc",
        "/home/me/.ssh/config",
        "~/.zshrc",
        ".gitconfig",
        ".github/a.yml",
    ];
    assert_all(&rules, Ask, paths.map(|path| file("edit", path)));
    assert_all(&rules, Allow, [file("edit", ".gitignore"), file("read", ".git/HEAD")]);
    let commands = [
        "echo a > .git/hooks/a",
        "echo a >> ~/.bashrc",
        "sh -c 'ls &> .github/a.yml'",
        "sed -i d .claude/settings.json",
    ];
    assert_all(&rules, Ask, commands.map(bash));
    let reading = ["find . -path ./.git > list", "wc < .git/HEAD", "ls .claude/skills"];
    assert_all(&rules, Allow, reading.map(bash));
}

#[test]
fn a_malformed_call_meets_every_restriction_and_no_allow() {
    let tools = ["bash", "read", "grep", "edit", "web_fetch", "spawn_agent"];
    let inputs =
        [json!({}), json!(null), json!({ "command": ["ls"], "path": 1, "url": 1, "agent": 1 })];
    let calls =
        || tools.iter().flat_map(|tool| inputs.clone().map(|input| ToolCall::new(*tool, input)));
    assert_all(&tool_rules! { mode: AcceptEdits, allow: ["*"] }, Ask, calls());
    let denying = tool_rules! {
        mode: Bypass, allow_bypass: true,
        deny: ["bash(a)", "read(a)", "edit(a)", "web_fetch(domain:a)", "spawn_agent(a)"],
    };
    assert_all(&denying, Deny, calls());
}

#[test]
fn a_domain_is_the_host_that_is_reached() {
    let rules = tool_rules! {
        allow: ["web_fetch(domain:*.example.com)", "web_fetch(domain:Docs.test)"],
    };
    let allowed =
        ["https://a.example.com", "http://B.a.EXAMPLE.com.:81/?@x", "https://docs.test/a"];
    assert_all(&rules, Allow, allowed.map(fetch));
    let others = [
        "https://a.example.com@evil.test/",
        "https://badexample.com/",
        "https://example.com/",
        "https://a.example.com.evil.test/",
        "https://evil.test/a.example.com",
        "a.example.com",
        "https://evil.test#.example.com",
        "https://a.example.com\\@evil.test/",
        "https://a.docs.test",
        "file://a.example.com/etc/passwd",
    ];
    assert_all(&rules, Ask, others.map(fetch));
    let rules = tool_rules! { allow: ["web_fetch"], deny: ["web_fetch(domain:192.0.2.1)"] };
    let spellings = ["http://3221225985/", "http://0xc0.0.2.1", "http://[::ffff:192.0.2.1]/", "x"];
    assert_all(&rules, Deny, spellings.map(fetch));
}

#[test]
fn agents_and_prefixes() {
    let rules = tool_rules! { allow: ["spawn_agent(researcher)", "mcp__github__*", "pay"] };
    let agent = |tool, name| ToolCall::new(tool, json!({ "agent": name }));
    assert_all(
        &rules,
        Allow,
        [agent("spawn_agent", "researcher"), tool("mcp__github__a"), tool("pay")],
    );
    assert_all(&rules, Ask, [agent("spawn_agent", "researchers"), agent("handoff", "researcher")]);
    assert_all(&rules, Ask, ["mcp__github2__a", "payout"].map(tool));
}

#[test]
fn a_ceiling_of_restrictions_leaves_the_rest_alone() {
    let own = tool_rules! { allow: ["bash"], allow_bypass: true };
    let capped = own.capped_by(&tool_rules! { deny: ["bash(curl:*)"] });
    assert_eq!(answer(&capped, &bash("ls")), Allow);
    assert_eq!(answer(&capped, &tool("pay")), Ask);
    let widened =
        capped.with_mode(Mode::Bypass).unwrap().with_allow("bash(curl:*)".parse().unwrap());
    let ruling = widened.decide(&bash("curl a"), &workspace());
    assert_eq!(ruling.answer, Deny);
    assert_eq!(ruling.reason.to_string(), "under a ceiling, the rule `bash(curl:*)` matches");
    assert_eq!(answer(&own.capped_by(&capped), &bash("curl a")), Deny);
}

#[test]
fn any_other_ceiling_is_a_whole_set_of_rules() {
    let own = tool_rules! { allow: ["bash"] };
    let ceilings = [
        ToolRules::default(),
        tool_rules! { allow: ["bash(pwd)"], deny: ["pay"] },
        tool_rules! { deny: ["pay"] }.with_mode(Mode::Default).unwrap(),
    ];
    for ceiling in ceilings {
        let capped = own.capped_by(&ceiling);
        assert_eq!(answer(&capped, &bash("ls")), Ask);
        assert_eq!(answer(&capped.with_mode(Mode::DontAsk).unwrap(), &bash("ls")), Deny);
    }
}
