//! The one parser of rules. It is `const`, so the compiler runs it for `tool_rules!`.
//!
//! It is stricter than the matchers behind it: a rule that could never match is a mistake, and in
//! a deny list a dangerous one.

use super::tool::{BUILT_IN, Kind, same};

/// Why a rule is refused, if it is.
pub(super) type Fault = Option<&'static str>;

const LONGEST_RULE: usize = 1024;

/// A rule's tool and specifier.
pub(super) const fn split(rule: &str) -> (&str, Option<&str>) {
    match (find(rule.as_bytes(), b"("), rule.as_bytes()) {
        (Some(open), [.., b')']) => {
            let (tool, rest) = rule.split_at(rule.len() - 1).0.split_at(open);
            (tool, Some(rest.split_at(1).1))
        }
        _ => (rule, None),
    }
}

pub(super) const fn rule_fault(rule: &str) -> Fault {
    if let Some(fault) = text_fault(rule.as_bytes()) {
        return Some(fault);
    }
    let (tool, specifier) = split(rule);
    if let Some(fault) = tool_fault(tool) {
        return Some(fault);
    }
    let Some(specifier) = specifier else { return None };
    match (Kind::of(tool), specifier.as_bytes()) {
        (Kind::Todo | Kind::Other, _) => Some(
            "only bash, read, ls, glob, grep, edit, write, notebook_edit, web_fetch, spawn_agent \
             and handoff take a specifier",
        ),
        (_, []) => Some("the parentheses are empty; leave them out to match every call"),
        (_, [b' ', ..] | [.., b' ']) => Some("the specifier starts or ends with a space"),
        (Kind::Shell, [command @ .., b':', b'*'] | command) => command_fault(command),
        (Kind::Read | Kind::Edit, _) => glob_fault(specifier),
        (Kind::Fetch, [b'd', b'o', b'm', b'a', b'i', b'n', b':', host @ ..]) => host_fault(host),
        (Kind::Fetch, _) => Some("write `domain:example.com` or `domain:*.example.com`"),
        (Kind::Agent, name) if is_name(name) => None,
        (Kind::Agent, _) => Some("an agent's name is letters, digits and `_-.:/`"),
    }
}

const fn text_fault(mut text: &[u8]) -> Fault {
    if text.is_empty() {
        return Some("it is empty");
    }
    if text.len() > LONGEST_RULE {
        return Some("it is longer than 1024 bytes");
    }
    while let [byte, rest @ ..] = text {
        if byte.is_ascii_control() {
            return Some("it holds a control character");
        }
        text = rest;
    }
    None
}

const fn tool_fault(tool: &str) -> Fault {
    let (name, prefix) = match tool.as_bytes() {
        [b'*'] => return None,
        [name @ .., b'*'] => (name, true),
        name => (name, false),
    };
    if find(name, b"(").is_some() {
        return Some("it must end with the `)` that closes its specifier");
    }
    if !is_name(name) {
        return Some("a tool's name is letters, digits and `_-.:/`, and may end in `*`");
    }
    let mut rest = BUILT_IN;
    while let [(built_in, _), tail @ ..] = rest {
        if alike(name, built_in.as_bytes()) && !same(name, built_in.as_bytes()) && !prefix {
            return Some("built-in tools are in lower snake case, as `bash` and `web_fetch` are");
        }
        rest = tail;
    }
    match name {
        b"MultiEdit" => Some("write `edit`, which covers every tool that edits"),
        b"Task" | b"Agent" => Some("the tool that starts an agent is `spawn_agent`"),
        [b'm', b'c', b'p', b'_', b'_', server @ ..] if !prefix && find(server, b"__").is_none() => {
            Some("it names a server, not a tool; add `__*` to match all of its tools")
        }
        b"bash:" => Some("`:*` goes inside the parentheses, as in `bash(npm test:*)`"),
        _ => None,
    }
}

const fn command_fault(command: &[u8]) -> Fault {
    let program = match find(command, b" ") {
        Some(end) => command.split_at(end).0,
        None => command,
    };
    match program {
        [] | b"''" | b"\"\"" => return Some("it names no program; `bash` alone matches them all"),
        b"if" | b"then" | b"elif" | b"else" | b"fi" | b"for" | b"select" | b"while" | b"until"
        | b"do" | b"done" | b"case" | b"esac" | b"in" | b"function" | b"!" => {
            return Some("it starts with a shell keyword; name the program instead");
        }
        _ if find(program, b"=").is_some() => {
            return Some("it starts with an assignment; name the program instead");
        }
        _ => {}
    }
    let (mut rest, mut quote, mut previous) = (command, None, b' ');
    while let [byte, tail @ ..] = rest {
        match (quote, *byte) {
            (Some(open), byte) if open == byte => quote = None,
            (Some(b'\''), _) => {}
            (_, b'$' | b'`' | b'\\') => {
                return Some("a rule is literal; put `$`, a backtick or `\\` in single quotes");
            }
            (Some(_), _) => {}
            (None, b'\'' | b'"') => quote = Some(*byte),
            (None, b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')') => {
                return Some("a rule is one simple command; write a rule for each");
            }
            (None, b'*' | b'?' | b'[' | b']' | b'{' | b'}') => {
                return Some("the only wildcard is a final `:*`, as in `bash(npm test:*)`");
            }
            (None, b'~' | b'#') if matches!(previous, b' ' | b'=') => {
                return Some("a rule is literal; quote a leading `~` or `#`");
            }
            (None, _) => {}
        }
        (rest, previous) = (tail, *byte);
    }
    if quote.is_some() { Some("a quote is never closed") } else { None }
}

pub(super) const fn glob_fault(glob: &str) -> Fault {
    if let Some(fault) = text_fault(glob.as_bytes()) {
        return Some(fault);
    }
    let mut rest = match glob.as_bytes() {
        [b'!' | b'#', ..] => return Some("a pattern cannot start with `!` or `#`"),
        [b' ', ..] | [.., b' '] => return Some("the pattern starts or ends with a space"),
        [.., b':', b'*'] => return Some("`:*` is for commands; a folder is `folder/**`"),
        [b'/', b'/', rest @ ..] | [b'~' | b'.', b'/', rest @ ..] | [b'/', rest @ ..] => rest,
        [b'~', ..] => return Some("the home folder is `~/`, as in `~/.ssh/**`"),
        [b'$', ..] => return Some("variables are not expanded; the home folder is `~/`"),
        rest => rest,
    };
    loop {
        let (name, tail) = cut(rest, b"/");
        if let Some(fault) = glob_name_fault(name) {
            return Some(fault);
        }
        match tail {
            None | Some([]) => return None,
            Some(tail) => rest = tail,
        }
    }
}

const fn glob_name_fault(mut name: &[u8]) -> Fault {
    if matches!(name, [] | b"." | b"..") {
        return Some("a part of the path is empty, `.` or `..`; an absolute path starts with `//`");
    }
    if find(name, b"**").is_some() && name.len() > 2 {
        return Some("`**` stands alone between slashes, as in `**/*.pem`");
    }
    let mut in_braces = false;
    while let [byte, rest @ ..] = name {
        name = rest;
        match (*byte, in_braces) {
            (b'\\', _) => return Some("separate folders with `/`, not `\\`"),
            (b'[', _) => match cut(rest, b"]") {
                ([b'!', class @ ..] | class, Some(tail)) if is_class(class) => name = tail,
                _ => return Some("a `[…]` holds letters, digits and ascending ranges"),
            },
            (b'{', false) | (b',', true) if !matches!(rest, [b',' | b'}', ..]) => in_braces = true,
            (b'}', true) => in_braces = false,
            (b'{' | b'}', _) | (b',', true) => return Some(BAD_BRACES),
            _ => {}
        }
    }
    if in_braces { Some(BAD_BRACES) } else { None }
}

const BAD_BRACES: &str = "a `{a,b}` is closed, not nested, and has no `/` and no empty choice";

const fn is_class(class: &[u8]) -> bool {
    let mut rest = class;
    loop {
        rest = match rest {
            [] => return !class.is_empty(),
            [low @ b'a'..=b'z', b'-', high @ b'a'..=b'z', tail @ ..]
            | [low @ b'A'..=b'Z', b'-', high @ b'A'..=b'Z', tail @ ..]
            | [low @ b'0'..=b'9', b'-', high @ b'0'..=b'9', tail @ ..]
                if *low <= *high =>
            {
                tail
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.', tail @ ..] => tail,
            _ => return false,
        };
    }
}

const fn host_fault(host: &[u8]) -> Fault {
    let (mut rest, wildcard) = match host {
        b"[::1]" => return None,
        [b'*', b'.', parent @ ..] => (parent, true),
        _ => (host, false),
    };
    let (mut labels, mut octets) = (0, 0);
    loop {
        let (label, tail) = cut(rest, b".");
        if !is_made_of(label, b"-_") {
            return Some(
                "a domain is a host or `*.` and a host, in ASCII (punycode), with no scheme, port \
                 or path",
            );
        }
        labels += 1;
        octets += is_octet(label) as usize;
        match tail {
            Some(tail) => rest = tail,
            // A URL parser rewrites a numeric host such as `127.1`, so the rule would never match.
            None if label[0].is_ascii_digit() && (wildcard || labels != 4 || octets != 4) => {
                return Some("an IP address is four plain numbers, as in `192.0.2.1`");
            }
            None => return None,
        }
    }
}

const fn is_octet(label: &[u8]) -> bool {
    matches!(
        label,
        [b'0'..=b'9']
            | [b'1'..=b'9', b'0'..=b'9']
            | [b'1', b'0'..=b'9', b'0'..=b'9']
            | [b'2', b'0'..=b'4', b'0'..=b'9']
            | [b'2', b'5', b'0'..=b'5']
    )
}

const fn is_name(name: &[u8]) -> bool {
    is_made_of(name, b"_-.:/")
}

/// Whether `text` is one or more letters, digits and `others`.
const fn is_made_of(text: &[u8], others: &[u8]) -> bool {
    let mut rest = text;
    while let [byte, tail @ ..] = rest {
        if !byte.is_ascii_alphanumeric() && find(others, &[*byte]).is_none() {
            return false;
        }
        rest = tail;
    }
    !text.is_empty()
}

/// Whether two names are equal when case and word separators are ignored.
const fn alike(mut left: &[u8], mut right: &[u8]) -> bool {
    loop {
        (left, right) = match (left, right) {
            ([b'_' | b'-', left @ ..], right) | (left, [b'_', right @ ..]) => (left, right),
            ([a, left @ ..], [b, right @ ..]) if a.eq_ignore_ascii_case(b) => (left, right),
            _ => return left.is_empty() && right.is_empty(),
        };
    }
}

const fn find(text: &[u8], wanted: &[u8]) -> Option<usize> {
    let mut at = 0;
    while at + wanted.len() <= text.len() {
        if same(text.split_at(at).1.split_at(wanted.len()).0, wanted) {
            return Some(at);
        }
        at += 1;
    }
    None
}

/// What is before the first `separator`, and what is after it.
const fn cut<'a>(text: &'a [u8], separator: &[u8]) -> (&'a [u8], Option<&'a [u8]>) {
    match find(text, separator) {
        Some(at) => (text.split_at(at).0, Some(text.split_at(at + separator.len()).1)),
        None => (text, None),
    }
}
