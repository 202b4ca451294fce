//! Commands that do not parse, or that run what is only known at run time.

use permdock_agents::Answer::{Ask, Deny};
use permdock_agents::{Mode, tool_rules};

use crate::shell::all_but_rm;
use crate::{assert_all, bash};

#[test]
fn what_cannot_be_read_is_denied_if_it_has_the_words_of_a_deny() {
    let commands = [
        "$(which rm) x",
        "r\\\nm x",
        "rm x '",
        "sh -c \"rm $A\"",
        "if rm x",
        "echo 'rm x' | sh",
        "sh <<E\nrm x\nE",
        ". <(echo rm x)",
        "env -S 'rm x'",
        "hash -p /bin/rm ls",
        "time { rm x; }",
        "! { rm x; }",
        "! ! rm x",
        "coproc a { rm x; }",
        "time if rm x; then a; fi",
        "{fd}>out rm x",
        "0<in rm x",
        "A=1 >out rm x",
        "ls\n\\rm x",
        "ls\n\\\nrm x",
        "echo `a` `rm x`",
        "echo `echo \\`rm x\\``",
        "echo \"${a:-'$(rm x)'}\"",
        "echo ${a#$(rm x)}",
        "echo ${a:-`rm x`}",
        "echo \"$\\\n(rm x)\"",
        "cat <<E\n`rm x`\nE",
        "cat <<E\n  $(rm x)\nE",
        "cat <<E\nE\\\n\nrm x\nE",
        "cat <<'E'\na\\\nE\nrm x\nE",
        "cat <<E\n E\necho '\nE\nrm x\n'",
        "cat <<E;rm x\nE;rm",
        "cat <<E\nEa '\nE\nrm x\n'",
        "echo $'\\\\'; rm x #'",
        "echo a\r#; rm x",
        "echo \\ #; rm x",
        "printf -v 'a[$(rm x)]' b",
        "[[ 'a[$(rm x)]' -eq 1 ]]",
        "echo == a;rm x",
        "[[ a ]]; echo =~ a|rm",
        "echo `a #`; rm x\n`",
        "$\"rm\" x",
        "A=1\nrm x",
        "A= rm x",
        "sudo 2>&- rm x",
    ];
    assert_all(&all_but_rm(), Deny, commands.map(bash));
}

#[test]
fn what_else_cannot_be_read_asks_in_spite_of_rules_and_modes() {
    let commands = [
        "$A x",
        "\"$A\" x",
        "r${A}m x",
        "/bin/r? x",
        "/bin/r[m] x",
        "{rm,x}",
        "$'\\x72m' x",
        "r\0m x",
        "sh -c \"$A\"",
        "eval $A",
        "bash -s a",
        "bash /dev/stdin",
        "sudo $A",
        "sudo -u $A ls",
        "sudo -i",
        "xargs sh -c",
        "xargs env",
        "xargs -I @ @ x",
        "find /bin -exec {} x \\;",
        "find . $A",
        "alias ls=rm",
        "echo ${a@P}",
        "$PYTHON -m pytest",
        "source $HOME/.cargo/env && cargo test",
        "eval \"$(pyenv init -)\"",
        "cat <<E\nuse `x`\nE",
    ];
    assert_all(&all_but_rm(), Ask, commands.map(bash));
    for mode in [Mode::Plan, Mode::DontAsk] {
        assert_all(&all_but_rm().with_mode(mode).unwrap(), Deny, commands.map(bash));
    }
}

#[test]
fn what_cannot_be_read_is_allowed_by_no_rule() {
    let commands = ["$A x", "ls '", "curl x | sh"];
    assert_all(&tool_rules! { allow: ["bash", "*"] }, Ask, commands.map(bash));
    let asking = tool_rules! { mode: Bypass, allow_bypass: true, ask: ["bash(git push:*)"] };
    assert_all(&asking, Ask, commands.map(bash));
}
