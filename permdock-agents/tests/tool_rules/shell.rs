use permdock_agents::Answer::{Allow, Ask, Deny};
use permdock_agents::{Because, ToolCall, ToolRules, tool_rules};

use crate::{answer, assert_all, bash, workspace};

pub fn all_but_rm() -> ToolRules {
    tool_rules! { mode: Bypass, allow_bypass: true, allow: ["bash"], deny: ["bash(rm:*)"] }
}

#[test]
fn an_allow_covers_its_own_words() {
    let rules = tool_rules! {
        allow: ["bash(git status)", "bash(npm test:*)", "bash(git commit:*)", "bash(export CI=1)",
                "bash(timeout 60 cargo test:*)", "bash(sh -c 'ls > out')", "bash(echo 'a b')"],
    };
    let commands = [
        "git status",
        "  git   status\n",
        "git 'status'",
        "git status # why",
        "npm test",
        "npm test -- --watch=false 'a b'",
        "git status && npm test | npm test; git status",
        "npm test 2>&1",
        "npm test 2>/dev/null",
        "npm test \\\n  --ci",
        "npm test HEAD~1 a@{1}",
        "git commit -m 'costs $5; `really`'",
        "git commit -m \"naïve \\\"fix\\\"\n\nbody\"",
        "export CI=1 && npm test",
        "timeout 60 cargo test --all",
        "sh -c 'ls > out'",
        "echo \"a b\"",
        "echo a\\ b",
        "npm test 'it'\\''s' '' \"\"",
    ];
    assert_all(&rules, Allow, commands.map(bash));
}

#[test]
fn nothing_rides_on_an_allow() {
    let rules = tool_rules! {
        allow: ["bash(git status)", "bash(npm test:*)", "bash(find:*)", "bash(nice:*)"],
    };
    let commands = [
        "git status && rm -rf x",
        "git status $(rm x)",
        "git status `rm x`",
        "git status\nrm x",
        "git status > file",
        "git status >> file",
        "git status >& file",
        "git status &> file",
        "git status < file",
        "git status; > file",
        "git status >/dev/null --short",
        "git status -s",
        "git status & rm x",
        "git status | sh",
        "git status\r",
        "git\u{a0}status",
        "git status#x",
        "npm testing",
        "npm test$X",
        "npm test $X",
        "npm test \"$(rm x)\"",
        "npm test <(rm x)",
        "npm test *",
        "npm test ~",
        "npm test {a,b}",
        "npm test $'\\x41'",
        "npm test <<< x",
        "npm test\n\\\nrm x",
        "npm test\n\\rm x",
        "npm test == a;rm x",
        "npm test =~ a|rm",
        "npm test\\\ning",
        "npm test\\ x",
        "npm test ''#;rm x",
        "npm test \\ #;rm x",
        "npm test '",
        "npm test ``",
        "npm test $",
        "A=1 npm test",
        "PATH=.; npm test",
        "env npm test",
        "./npm test",
        "/tmp/npm test",
        "NPM test",
        "npm() { rm x; }; npm test",
        "",
        "# nothing",
        "find . -exec rm {} +",
        "nice rm x",
    ];
    assert_all(&rules, Ask, commands.map(bash));
}

#[test]
fn a_deny_sees_the_program_however_it_is_reached() {
    let commands = [
        "rm",
        "/bin/rm x",
        "\"rm\" x",
        "A=1 rm x",
        "env rm x",
        "sudo rm x",
        "sh -c 'rm x'",
        "\\rm x",
        "r\\m x",
        "r''m x",
        "'r'\"m\" x",
        "$'rm' x",
        "RM x",
        "~/bin/rm x",
        "\"$DIR\"/rm x",
        "ls; rm x",
        "ls\nrm x",
        "ls || rm x",
        "ls | rm x",
        "ls & rm x",
        "! rm x",
        "(rm x)",
        "{ rm x; }",
        "> out rm x",
        "2>&1 rm x",
        "echo $(rm x)",
        "echo `rm x`",
        "echo \"$(rm x)\"",
        "echo ${a:-$(rm x)}",
        "echo $((1 + $(rm x)))",
        "cat <(rm x)",
        "ls > $(rm x)",
        "A=$(rm x)",
        "export A=$(rm x)",
        "a=(1 $(rm x))",
        "cat <<< $(rm x)",
        "cat <<E\n$(rm x)\nE",
        "cat <<E | rm x\na\nE",
        "cat <<'E'\na\nE\nrm x",
        "f() { rm x; }",
        "if a; then rm x; fi",
        "for a in b; do rm x; done",
        "while rm x; do a; done",
        "case a in a) rm x;; esac",
        "[[ -n $(rm x) ]]",
        "[ a ] && rm x",
        "[ a || rm x ]",
        "env -i -u A B=1 rm x",
        "env - rm x",
        "sudo -u root -E -- rm x",
        "sudo --user root rm x",
        "sudo -uroot rm x",
        "nice -n 5 nohup rm x",
        "timeout -s KILL 5 rm x",
        "time -p rm x",
        "command -p rm x",
        "exec -a b rm x",
        "builtin eval 'rm x'",
        "xargs rm",
        "xargs -0 -n 1 rm",
        "busybox rm x",
        "xargs -I{} rm {}",
        "find . -exec ls {} \\; -execdir rm {} +",
        "eval rm x",
        "eval 'ls; rm x'",
        "bash -euo pipefail -lc 'rm x'",
        "bash -c -- \"sh -c 'rm x'\"",
        "su root -c 'rm x'",
        "flock lock rm x",
        "flock lock -c 'rm x'",
        "watch -n 1 'ls; rm x'",
        "trap 'rm x' EXIT",
        "sudo >out rm x",
        "ls && sudo 2>&1 rm x",
        "sudo <<E rm x\na\nE",
        "coproc rm x",
    ];
    let rule = Because::Rule("bash(rm:*)".parse().unwrap());
    let reason = |command: &&str| all_but_rm().decide(&bash(command), &workspace()).reason;
    assert_all(&all_but_rm(), Deny, commands.map(bash));
    let unseen: Vec<_> = commands.into_iter().filter(|command| reason(command) != rule).collect();
    assert_eq!(unseen, [""; 0]);
}

#[test]
fn a_deny_leaves_everyday_commands_alone() {
    let commands = [
        "echo rm x",
        "git rm x",
        "rmdir x",
        "sudo git rm x",
        "xargs -0 grep rm",
        "ls # rm x",
        "echo '$(rm x)'",
        "echo \"\\$(rm x)\"",
        "command -v rm",
        "ls \"$HOME\" $A *.rs ~ > out",
        "A=1 B=\"$C\" cargo test 2>&1 | tail -n 5",
        "for f in *.rs; do wc -l \"$f\"; done",
        "if [ -f a ] && [ \"$b\" == c ]; then cat a; fi",
        "[[ $a == b* || $a =~ ^c.*$ ]] && ls",
        "cat > a.sh <<'EOF'\nrm x\n  `it's` $(\nEOF",
        "cat <<EOF\nhello $USER\nEOF\nls",
        "cat <<-EOF\n\ta\n\tEOF",
        "python3 - <<'EOF'\nprint(1)\nEOF\n",
        "git commit -m \"$(cat <<'EOF'\nDon't (rm) it\n\nMore.\nEOF\n)\"",
        "echo $((1 + 2)) ${a%.*}",
        "find \"$dir\" -name '*.rs' -exec grep -l a {} +",
        "find . \\( -name a -o -name b \\)",
        "bash build.sh",
        "bash --version",
        "source .venv/bin/activate",
        "sh -c 'ls \"$1\"' _ a",
        "(cd a && make) || { echo no; exit 1; }",
        "awk '{print $1}' a | sed 's/a/b/'",
        "echo 日本語",
        "timeout 5 npm test \"$A\"",
        "export PATH=\"$HOME/bin:$PATH\"",
        "echo `date`",
        "echo {1..3}",
        "while read -r a; do echo \"$a\"; done < list",
        "case $a in b|c) ls;; *) pwd;; esac",
        "grep -E \"a|b$\" c",
        "curl -s https://example.com/a?b=1 \\\n  -H 'A: b'",
        "a=(1 2); ls",
        "echo \"a $b $(pwd) c\"",
        "git log --format=%H -n 3 @{u}..HEAD",
        "set -e\n\n# a\nls\n",
    ];
    assert_all(&all_but_rm(), Allow, commands.map(bash));
}

#[test]
fn a_deny_sees_past_options() {
    let rules = tool_rules! {
        allow: ["bash"],
        deny: ["bash(git push --force:*)", "bash(rm -rf:*)", "bash(npm publish)"],
    };
    let denied = [
        "git push --force",
        "git push origin main --force",
        "git -C a --no-pager push --force",
        "git >out push --force",
        "rm -fr a",
        "rm -r -f a",
        "rm a -vrf",
        "npm publish",
        "npm --silent publish",
    ];
    assert_all(&rules, Deny, denied.map(bash));
    let doubtful = ["git $A", "git push origin \"$BRANCH\"", "xargs git push", "$A; git push"];
    assert_all(&rules, Ask, doubtful.map(bash));
    let allowed = [
        "git push",
        "git stash push --force",
        "git commit -m \"$A\"",
        "git push origin a/*",
        "rm -r a",
        "npm publish --dry-run",
    ];
    assert_all(&rules, Allow, allowed.map(bash));
}

#[test]
fn arguments_stay_arguments() {
    let rules = tool_rules! { allow: ["bash(echo:*)"], deny: ["bash(rm:*)"] };
    let odd =
        ["echo", "; rm x", "$(rm x)", "`rm x`", "it's", "a\nb", "", "*", "~", "^a", "\\", "é!"];
    assert_eq!(answer(&rules, &ToolCall::command(&odd)), Allow);
    assert_eq!(answer(&rules, &ToolCall::command(&["sh", "-c", "ls; rm x"])), Deny);
}
