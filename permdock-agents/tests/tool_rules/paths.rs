use permdock_agents::Answer::{Allow, Ask, Deny};
use permdock_agents::{ToolCall, Workspace, tool_rules};
use serde_json::json;

use crate::{assert_all, file};

fn grep(path: &str, glob: Option<&str>) -> ToolCall {
    ToolCall::new("grep", json!({ "pattern": "a", "path": path, "glob": glob }))
}

fn glob(pattern: &str) -> ToolCall {
    ToolCall::new("glob", json!({ "pattern": pattern }))
}

#[test]
fn a_workspace_is_absolute() {
    assert!(Workspace::remote("app").is_err());
    assert!(Workspace::on_disk("").is_err());
}

#[test]
fn a_deny_holds_for_every_spelling() {
    let rules = tool_rules! {
        allow: ["read"],
        deny: ["read(secrets/**)", "read(*.pem)", "read(./.env)", "read(//etc/shadow)",
               "read(~/.aws/**)", "read(/var/keys/*.{a,b})"],
    };
    let denied = [
        "secrets/a",
        "src/../secrets/a",
        "/srv/app/secrets/a",
        "./secrets//b/./a",
        "../app/secrets/a",
        "SECRETS/a",
        "ſecrets/a",
        "a/b.PEM",
        "/elsewhere/b.pem",
        ".env",
        "/etc/shadow",
        "/home/me/.aws/credentials",
        "~/app/secrets/a",
        "secrets/a\0",
        "/var/keys/k.b",
    ];
    assert_all(&rules, Deny, denied.map(|path| file("read", path)));
    let others =
        ["secrets2/a", "src/secrets/a", "a.pem.txt", "a/.env", "etc/shadow", "/var/keys/k.c"];
    assert_all(&rules, Allow, others.map(|path| file("read", path)));
}

#[test]
fn an_allow_holds_only_where_it_says() {
    let rules = tool_rules! { allow: ["edit(src/**)", "write(*.md)", "edit(//tmp/out/**)"] };
    let allowed = ["src/a/b.rs", "/srv/app/src/a", "docs/a.md", "/tmp/out/a"];
    assert_all(&rules, Allow, allowed.map(|path| file("write", path)));
    let others = ["src/../a", "SRC/a", "src2/a", "a/src/b", "../a.md", "/src/a", "~/src/a", ""];
    assert_all(&rules, Ask, others.map(|path| file("write", path)));
    assert_all(&rules, Ask, [file("edit", "a.md")]);
}

#[test]
fn a_read_deny_holds_for_searches_that_reach_it() {
    let rules = tool_rules! { deny: ["read(secrets/**)"] };
    let reaching = [
        file("ls", "secrets"),
        grep("secrets/a", None),
        grep(".", Some("secrets/*")),
        grep(".", Some("**/secrets/*")),
        grep("src", Some("../secrets/*")),
        glob("secrets/*"),
        glob("/srv/app/secrets/*"),
        glob("src/*/../../secrets/*"),
        glob("src/{..,a}/secrets/*"),
    ];
    assert_all(&rules, Deny, reaching);
    let passing = [
        grep(".", None),
        grep("..", Some("*.rs")),
        grep(".", Some("src/**,s*/*")),
        glob("**/*"),
        glob("src/../s*/a"),
    ];
    assert_all(&rules.with_allow("read".parse().unwrap()), Ask, passing);
    let clear =
        [file("ls", "."), grep("src", None), grep(".", Some("src/**")), glob("src/**/*.rs")];
    assert_all(&rules, Allow, clear);
    assert_all(&rules, Ask, [glob("/etc/*"), glob("../other/*")]);
}

#[cfg(unix)]
mod on_disk {
    use std::fs;
    use std::os::unix::fs::symlink;

    use tempfile::TempDir;

    use super::*;
    use crate::{assert_all_in, bash};

    /// The workspace is itself opened through a link.
    fn folder(files: &[&str], links: &[(&str, &str)]) -> (TempDir, Workspace) {
        let top = tempfile::tempdir().unwrap();
        let app = top.path().join("app");
        for file in files.iter().map(|file| app.join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        links.iter().for_each(|(link, target)| symlink(target, app.join(link)).unwrap());
        symlink(&app, top.path().join("opened")).unwrap();
        let workspace = Workspace::on_disk(top.path().join("opened")).unwrap();
        (top, workspace)
    }

    #[test]
    fn links_are_followed() {
        let links = [
            ("src/file", "../secrets/a"),
            ("src/folder", "../secrets/deep"),
            ("src/loop", "loop"),
            ("src/dangling", "../secrets/new"),
            ("src/out", "../.."),
            ("vault", "store"),
        ];
        let (top, workspace) = folder(&["src/a", "secrets/a", "secrets/deep/b", "store/c"], &links);
        let rules = tool_rules! {
            mode: AcceptEdits,
            allow: ["edit(src/**)"],
            deny: ["read(secrets/**)", "edit(secrets/**)", "read(vault/**)", "edit(vault/**)"],
        };
        let absolute = top.path().join("app/secrets/a");
        let denied = [
            "src/file",
            "src/folder/b",
            "src/folder/new/new",
            "src/folder/../a",
            "src/dangling",
            "src/loop",
            "src/missing/../file",
            "store/c",
            absolute.to_str().unwrap(),
        ];
        for tool in ["read", "write"] {
            assert_all_in(&workspace, &rules, Deny, denied.map(|path| file(tool, path)));
            assert_all_in(&workspace, &rules, Ask, [file(tool, "src/out/new")]);
            assert_all_in(
                &workspace,
                &rules,
                Allow,
                [file(tool, "src/a"), file(tool, "src/b/new")],
            );
        }
        let remote = Workspace::remote(top.path().join("app")).unwrap();
        assert_all_in(&remote, &rules, Allow, [file("read", "src/file")]);
    }

    #[test]
    fn a_search_asks_only_if_it_would_meet_a_denied_file() {
        let (_top, workspace) = folder(&["src/a.rs", "api/.env", "secrets/a.txt"], &[]);
        let rules = tool_rules! { deny: ["read(.env)", "read(secrets/**)"] };
        assert_all_in(&workspace, &rules, Deny, [grep(".", Some(".env")), glob("**/.env")]);
        let meeting =
            ["*", "*.TXT", "*.{rs,txt}", "*.txt,*.rs", "*.txt *.rs", "!*.rs", "*env", "s*"];
        assert_all_in(&workspace, &rules, Ask, meeting.map(|filter| grep(".", Some(filter))));
        assert_all_in(&workspace, &rules, Ask, [grep("api", None), glob("**/*.env")]);
        let ruling = rules.decide(&grep(".", None), &workspace);
        assert!(ruling.reason.to_string().contains("may reach files that `read(.env)` covers"));
        let allowed = [
            grep("src", None),
            grep("src/a.rs", None),
            grep(".", Some("*.rs")),
            grep(".", Some("*.{ts,tsx}")),
            glob("**/*.rs"),
            glob("**/Cargo.toml"),
            glob("**/*test*"),
        ];
        let absent = tool_rules! { deny: ["read(./.env)"] };
        assert_all_in(&workspace, &absent, Allow, [grep(".", None)]);
        assert_all_in(&workspace, &rules, Allow, allowed);
    }

    #[test]
    fn the_config_is_guarded_through_links() {
        let links = [("alias", ".permdock"), ("permdock.toml", "shared/real.toml")];
        let (_top, workspace) = folder(&[".permdock/a", "shared/real.toml"], &links);
        let rules = tool_rules! { allow: ["*"] };
        let calls =
            [file("write", "alias/new"), file("edit", "shared/real.toml"), bash("ls > alias/a")];
        assert_all_in(&workspace, &rules, Deny, calls);
    }
}
