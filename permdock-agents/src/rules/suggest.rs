//! Rules that an approver may keep, so that calls like this one stop asking.

use std::path::{Component, Path};

use super::redact;
use super::shell::Script;
use super::target;
use super::tool::Kind;
use super::{Answer, Rule, ToolCall, ToolRules, Workspace};

/// Programs whose first argument says what they do. Any other gets no prefix rule.
const WITH_SUBCOMMANDS: &[&str] = &[
    "bun",
    "cargo",
    "deno",
    "docker",
    "dotnet",
    "git",
    "go",
    "gradle",
    "helm",
    "just",
    "kubectl",
    "make",
    "mvn",
    "npm",
    "pnpm",
    "poetry",
    "terraform",
    "uv",
    "yarn",
];

/// Subcommands that stay about as harmless whatever follows them.
const ROUTINE: &[&str] = &[
    "add", "bench", "blame", "build", "check", "clippy", "commit", "compile", "describe", "diff",
    "doc", "fmt", "format", "get", "images", "lint", "list", "log", "logs", "ls", "outdated",
    "plan", "ps", "show", "status", "test", "tree", "validate", "version", "vet",
];

impl ToolCall {
    /// Allow rules for this call, narrowest first. There are none for a call that no rule of a
    /// safe width could allow, and none that would spell out a secret.
    pub fn suggested_rules(&self) -> Vec<Rule> {
        let texts = match Kind::of(&self.tool) {
            Kind::Shell => self.text("command").and_then(for_command),
            Kind::Read | Kind::Edit => {
                self.text("path").and_then(|path| for_path(&self.tool, path))
            }
            Kind::Fetch => {
                let host = self.text("url").and_then(target::host);
                host.map(|host| vec![format!("web_fetch(domain:{host})")])
            }
            Kind::Agent => self.text("agent").map(|agent| vec![format!("{}({agent})", self.tool)]),
            Kind::Todo | Kind::Other => {
                (!self.tool.contains(['*', '('])).then(|| vec![self.tool.clone()])
            }
        };
        let Ok(workspace) = Workspace::remote("/workspace") else { return Vec::new() };
        let allows = |rule: &Rule| {
            let rules = ToolRules::default().with_allow(rule.clone());
            rules.decide(self, &workspace).answer == Answer::Allow
        };
        texts.into_iter().flatten().filter_map(|text| text.parse().ok()).filter(allows).collect()
    }
}

fn for_command(command: &str) -> Option<Vec<String>> {
    let script = Script::read(command)?;
    let words: Vec<_> = script.written.first()?.words.iter().map(|w| w.text.as_str()).collect();
    let mut rules = Vec::new();
    if !redact::has_secret(command) {
        rules.push(format!("bash({})", shlex::try_join(words.iter().copied()).ok()?));
    }
    let prefix = match words[..] {
        ["npm" | "pnpm" | "yarn", "run", name, ..] if !name.starts_with('-') => 3,
        // Outside git, `add` installs a package and runs its scripts, so it gets no prefix rule.
        [program, "add", ..] if program != "git" => 0,
        [program, verb, ..] if WITH_SUBCOMMANDS.contains(&program) && ROUTINE.contains(&verb) => 2,
        _ => 0,
    };
    if prefix > 0 {
        rules.push(format!("bash({}:*)", shlex::try_join(words[..prefix].iter().copied()).ok()?));
    }
    Some(rules)
}

fn for_path(tool: &str, path: &str) -> Option<Vec<String>> {
    if path.contains(['*', '?', '[', '{']) {
        return None;
    }
    let mut names = Vec::new();
    for part in Path::new(path).components() {
        match part {
            Component::Normal(name) => names.push(name.to_str()?),
            Component::RootDir | Component::CurDir => {}
            Component::ParentDir | Component::Prefix(_) => return None,
        }
    }
    // A pattern also covers everything below it, so a path as shallow as `/etc` or `/home/me` is
    // not suggested.
    let (start, shallowest) = match (path.starts_with('/'), names.len()) {
        (true, _) => ("//", 3),
        (false, 1) => ("./", 1),
        (false, _) => ("", 1),
    };
    let is_one_file = !matches!(tool, "ls" | "glob" | "grep");
    let mut rules = Vec::new();
    if names.len() >= shallowest || (is_one_file && names.len() > 1) {
        rules.push(format!("{tool}({start}{})", names.join("/")));
    }
    if is_one_file && names.len() > shallowest {
        rules.push(format!("{tool}({start}{}/**)", names[..names.len() - 1].join("/")));
    }
    Some(rules)
}
