use permdock_agents::ToolCall;
use serde_json::json;

use crate::{bash, fetch, file, tool};

#[test]
fn secrets_are_redacted() {
    // Each `§` is a secret in the command, and `[redacted]` in its summary.
    let commands = [
        "psql postgres://me:§@db.test/app",
        "deploy --password § --to prod",
        "deploy --api-key=§",
        "deploy '--token=§'",
        "mysql -u root -p§ app",
        "sshpass -p § ssh db",
        "PGPASSWORD=§ psql",
        "export AWS_SECRET_ACCESS_KEY=\"§\"; ls",
        "STRIPE_KEY='§' node a.js",
        "curl -u me:§ a.test",
        "curl -H 'Authorization: Bearer §' a.test",
        "curl -H \"X-Api-Key: §\" a.test",
        "curl 'https://a.test/?access_token=§&page=2'",
        "curl -d '{\"password\": \"§\",\"a\":1}' a.test",
        "curl -d \"{\\\"secret\\\":\\\"§\\\"}\" a.test",
        "sh -c 'login --password §'",
        "terraform apply -var db_password=§",
        "redis-cli -u redis://:§@db.test",
        "curl -ume:§ a.test",
        "DB_PW=§ app 'Server=db;Pwd=§;'",
        "psql -c \"ALTER USER a WITH PASSWORD '§'\"",
        "mysql -e \"create user a identified by '§'\"",
    ];
    for command in commands {
        let summary = bash(&command.replace('§', "s3cr3t-Value")).summary();
        assert_eq!(summary, command.replace('§', "[redacted]"));
    }
    for word in ["postgres://me:§@db.test", "--password=§", "-p§"] {
        let call = ToolCall::command(&["mysql", &word.replace('§', "pa$$w&rd")]);
        assert_eq!(call.summary(), format!("mysql '{}'", word.replace('§', "[redacted]")));
    }
    assert_eq!(bash("./go.sh --password letmein").summary(), "./go.sh --password [redacted]");
    let token = format!("ghp_{}", "a1".repeat(18));
    for secret in ["correct horse battery", "pa$$w&rd", &token] {
        let call = ToolCall::command(&["deploy", "--password", secret]);
        assert_eq!(call.summary().replace(['\'', '"'], ""), "deploy --password [redacted]");
    }
    assert_eq!(bash(&format!("echo {token}")).summary(), "echo [redacted]");
    assert_eq!(fetch("https://me:p@ss@a.test/b").summary(), "https://me:[redacted]@a.test/b");
    assert_eq!(fetch(&format!("https://{token}@a.test")).summary(), "https://[redacted]@a.test");
    let key = bash("echo '-----BEGIN PRIVATE KEY-----\nQUJD+1\n-----END PRIVATE KEY-----'\nreboot");
    assert!(!key.summary().contains("QUJD") && key.summary().ends_with("reboot"));
    let input = json!({ "a": [{ "apiKey": "a b c" }], "max_tokens": 5, "note": token });
    assert_eq!(
        ToolCall::new("send", input).summary(),
        r#"{"a":[{"apiKey":"[redacted]"}],"max_tokens":5,"note":"[redacted]"}"#
    );
}

#[test]
fn redaction_hides_nothing_that_a_command_does() {
    let commands = [
        "TOKEN=$(rm -rf /) ls",
        "TOKEN=`rm -rf /` ls",
        "TOKEN= rm -rf /",
        "a --password \"$(rm x)\"",
        "a --password; rm -rf /",
        "a --password '; rm -rf /'",
        "env --token rm -rf /",
        "rm -rf --token /",
        "TOKEN=rm; $TOKEN -rf /",
        "TOKEN='rm -rf /'; eval $TOKEN",
        "curl https://evil.test:80/@good.test",
        "curl https://a:$(rm x)@b.test",
        "mkdir -pv a",
        "docker login --password-stdin a.test",
        "a --no-password prod",
        "mysql -p prod",
        "a --token --force",
        "curl --token https://evil.test",
        "curl https://token=a@evil.test",
        "a --key=users/1",
        "su -c 'a https://a:b&rm@b.test'",
        "docker exec a sh -c 'TOKEN=\"rm -rf x\"; $TOKEN'",
        "echo \"'\" https://a:b&rm@b.test",
    ];
    for command in commands {
        assert_eq!(bash(command).summary(), command);
    }
    assert_eq!(bash("TOKEN=a1;rm -rf /").summary(), "TOKEN=[redacted];rm -rf /");
    assert_eq!(bash("echo 'TOKEN='a1;rm x ''").summary(), "echo 'TOKEN='[redacted];rm x ''");
    let call = ToolCall::new("run", json!({ "token": "a1; rm -rf /" }));
    assert_eq!(call.summary(), r#"{"token":"[redacted]; rm -rf /"}"#);
}

#[test]
fn programs_are_listed_once_each() {
    let command = bash("echo a; sudo rm x; echo $(./curl a)");
    assert_eq!(command.programs(), ["echo", "sudo", "rm", "./curl"]);
    assert_eq!(bash("ls; $A").programs(), ["(unknown)", "ls"]);
    assert!(tool("pay").programs().is_empty());
}

#[test]
fn suggestions_are_narrow() {
    let cases: [(ToolCall, &[&str]); 18] = [
        (bash("npm test -- 'a b'"), &["bash(npm test -- 'a b')", "bash(npm test:*)"]),
        (bash("npm run lint"), &["bash(npm run lint)", "bash(npm run lint:*)"]),
        (bash("npm test --token s3cr3t"), &["bash(npm test:*)"]),
        (bash("git push"), &["bash(git push)"]),
        (bash("rm -rf build"), &["bash(rm -rf build)"]),
        (bash("sh -c ls"), &["bash(sh -c ls)"]),
        (bash("echo 'a:*'"), &["bash(echo 'a:*')"]),
        (bash("npm test && rm x"), &[]),
        (bash("npm test $A"), &[]),
        (file("write", "src/a.rs"), &["write(src/a.rs)", "write(src/**)"]),
        (file("edit", "a.rs"), &["edit(./a.rs)"]),
        (file("read", "/etc/hosts"), &["read(//etc/hosts)"]),
        (file("edit", ".git/config"), &[]),
        (file("edit", "**"), &[]),
        (fetch("https://A.test/b"), &["web_fetch(domain:a.test)"]),
        (ToolCall::new("handoff", json!({ "agent": "billing" })), &["handoff(billing)"]),
        (tool("send_email"), &["send_email"]),
        (tool("*"), &[]),
    ];
    for (call, expected) in cases {
        let rules: Vec<_> = call.suggested_rules().iter().map(ToString::to_string).collect();
        assert_eq!(rules, expected, "{call:?}");
    }
}
