//! What a call acts on, read once for all the rules.

use serde_json::Value;
use url::{Host, Url};

use super::search::Search;
use super::shell::Script;
use super::tool::Kind;
use super::workspace::{LONGEST_PATH, Place};
use super::{ToolCall, Workspace};

const DEEPEST_INPUT: usize = 64;
const LARGEST_INPUT: usize = 16 << 20;
const LONGEST_URL: usize = 64 << 10;

pub(super) struct Target<'a> {
    pub tool: &'a str,
    pub kind: Kind,
    pub subject: Subject<'a>,
    /// Every string of the input, keys too.
    pub strings: Vec<&'a str>,
    pub workspace: &'a Workspace,
}

/// What a specifier is matched against.
pub(super) enum Subject<'a> {
    Script(Script),
    Place(Place<'a>),
    Host(String),
    Agent(&'a str),
    /// The tool takes no specifier.
    Nothing,
    /// The input member that names the target is missing, is not a string, or is ambiguous.
    Unreadable,
}

impl<'a> Target<'a> {
    /// `None` for a call that is too large or too deeply nested to decide.
    pub fn of(call: &'a ToolCall, workspace: &'a Workspace) -> Option<Self> {
        let strings = strings(&call.input)?;
        let kind = Kind::of(&call.tool);
        let longer = |key, limit| call.text(key).is_some_and(|text| text.len() > limit);
        let subject = match kind {
            Kind::Shell => match call.text("command") {
                Some(command) => Some(Subject::Script(Script::read(command)?)),
                None => None,
            },
            Kind::Read | Kind::Edit if longer("path", LONGEST_PATH) => return None,
            Kind::Read | Kind::Edit => place(call, workspace).map(Subject::Place),
            Kind::Fetch if longer("url", LONGEST_URL) => return None,
            Kind::Fetch => call.text("url").and_then(host).map(Subject::Host),
            Kind::Agent => call.text("agent").map(Subject::Agent),
            Kind::Todo | Kind::Other => Some(Subject::Nothing),
        };
        let subject = subject.unwrap_or(Subject::Unreadable);
        Some(Self { tool: &call.tool, kind, subject, strings, workspace })
    }
}

/// The strings of an input, or `None` if it is past a limit.
pub(super) fn strings(input: &Value) -> Option<Vec<&str>> {
    fn collect<'a>(
        value: &'a Value,
        depth: usize,
        room: &mut usize,
        found: &mut Vec<&'a str>,
    ) -> Option<()> {
        // Each value costs 16 bytes besides its text, so that empty values cannot be unlimited.
        *room = room.checked_sub(16 + value.as_str().map_or(0, str::len))?;
        match value {
            Value::String(text) => found.push(text),
            Value::Array(items) => {
                for item in items {
                    collect(item, depth.checked_sub(1)?, room, found)?;
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    *room = room.checked_sub(key.len())?;
                    found.push(key);
                    collect(member, depth.checked_sub(1)?, room, found)?;
                }
            }
            _ => {}
        }
        Some(())
    }
    let (mut found, mut room) = (Vec::new(), LARGEST_INPUT);
    collect(input, DEEPEST_INPUT, &mut room, &mut found)?;
    Some(found)
}

fn place<'a>(call: &ToolCall, workspace: &'a Workspace) -> Option<Place<'a>> {
    let optional = |key, default| match call.input.as_object()?.get(key) {
        None | Some(Value::Null) => Some(default),
        Some(member) => member.as_str().map(|text| if text.is_empty() { default } else { text }),
    };
    // The folders before the first wildcard say where a search starts.
    let matching = |pattern: &str, path: &str| {
        let literal = pattern.split(['*', '?', '[', '{', '(', '!']).next()?;
        let (folder, rest) = pattern.split_at(literal.rfind('/').map_or(0, |slash| slash + 1));
        let start = if folder.starts_with(['/', '~']) {
            folder.to_owned()
        } else {
            format!("{path}/{folder}")
        };
        workspace.place(&start, Some(Search::filtered_by(rest)?))
    };
    match call.tool.as_str() {
        "glob" => matching(call.text("pattern")?, optional("path", ".")?),
        "grep" => {
            call.text("pattern")?;
            let path = optional("path", ".")?;
            let search = Search::filtered_by(optional("glob", "*")?)?;
            // ripgrep matches a filter's folders from its working directory. So they narrow the
            // search only when its path is the workspace itself.
            if search.is_plain() && workspace.root.join(path) == workspace.root {
                return matching(&search.filter, path);
            }
            workspace.place(path, Some(search))
        }
        _ => workspace.place(call.text("path")?, None),
    }
}

/// The host of a web address, in its one canonical spelling.
pub(super) fn host(url: &str) -> Option<String> {
    // URL parsers disagree about an empty host, backslashes and blanks, so the tool might reach
    // another host than the one that was checked.
    let before_query = url.split(['?', '#']).next()?;
    let authority = before_query.split_once("://")?.1.split('/').next()?;
    if authority.is_empty() || authority.contains(|c: char| c == '\\' || c <= ' ') {
        return None;
    }
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(match url.host()? {
        Host::Domain(name) => name.trim_end_matches('.').to_owned(),
        Host::Ipv6(address) => match address.to_ipv4_mapped() {
            Some(address) => address.to_string(),
            None => format!("[{address}]"),
        },
        Host::Ipv4(address) => address.to_string(),
    })
}
