//! One rule, and the calls that it matches.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::glob::Glob;
use super::grammar;
use super::hit::Hit;
use super::shell::CommandPattern;
use super::target::{Subject, Target};
use super::tool::Kind;

/// A tool's name, with or without a specifier: `send_email`, `bash(npm test:*)`, `edit(src/**)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule(Arc<str>);

/// A text is not a rule, or is one that could never match.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad rule {rule:?}: {cause}")]
pub struct RuleError {
    rule: String,
    cause: &'static str,
}

impl RuleError {
    pub(super) fn new(rule: &str, cause: &'static str) -> Self {
        Self { rule: rule.chars().take(200).collect(), cause }
    }
}

impl Rule {
    /// Wraps a text without checking it. The caller must have had `grammar` accept it.
    pub(super) fn checked(text: &str) -> Self {
        Self(text.into())
    }

    /// `None` if the rule is about another tool. Otherwise the rule's specifier, if it has one.
    fn specifier_for(&self, target: &Target<'_>) -> Option<Option<&str>> {
        let (tool, specifier) = grammar::split(&self.0);
        let applies = match tool {
            "read" => target.kind == Kind::Read,
            "edit" => target.kind == Kind::Edit,
            _ => match tool.strip_suffix('*') {
                Some(prefix) => target.tool.starts_with(prefix),
                None => target.tool == tool,
            },
        };
        applies.then_some(specifier)
    }

    /// Whether this rule, as a deny or ask rule, matches a call in any of its spellings.
    pub(super) fn restricts(&self, target: &Target<'_>) -> Hit {
        let specifier = match self.specifier_for(target) {
            None => return Hit::No,
            Some(None) => return Hit::Yes,
            Some(Some(specifier)) => specifier,
        };
        match &target.subject {
            Subject::Script(script) => CommandPattern::new(specifier).restricts(script),
            Subject::Place(place) => Glob::new(specifier).restricts(place),
            Subject::Host(host) => is_in_domain(host, specifier).into(),
            Subject::Agent(agent) => agent.eq_ignore_ascii_case(specifier).into(),
            Subject::Nothing | Subject::Unreadable => Hit::Presumed,
        }
    }

    /// An allow rule that covers the call. Every command of a script must be covered, though not
    /// all by the same rule.
    pub(super) fn allowing<'r>(rules: &'r [Self], target: &Target<'_>) -> Option<&'r Self> {
        let first = |allows: &dyn Fn(&str) -> bool| {
            rules
                .iter()
                .find(|rule| rule.specifier_for(target).is_some_and(|s| s.is_none_or(allows)))
        };
        match &target.subject {
            Subject::Unreadable => None,
            Subject::Script(script) if script.unclear => None,
            Subject::Script(script) if script.literal && !script.written.is_empty() => {
                let mut each = script.written.iter().map(|command| {
                    first(&|specifier| CommandPattern::new(specifier).allows(command))
                });
                let rule = each.next()?;
                if each.all(|rule| rule.is_some()) { rule } else { None }
            }
            Subject::Script(_) | Subject::Nothing => first(&|_| false),
            Subject::Place(place) => first(&|specifier| Glob::new(specifier).allows(place)),
            Subject::Host(host) => first(&|specifier| is_in_domain(host, specifier)),
            Subject::Agent(agent) => first(&|specifier| specifier == *agent),
        }
    }
}

fn is_in_domain(host: &str, specifier: &str) -> bool {
    let domain = specifier.trim_start_matches("domain:").to_ascii_lowercase();
    match domain.strip_prefix('*') {
        Some(dot_and_parent) => host.ends_with(dot_and_parent),
        None => host == domain,
    }
}

impl FromStr for Rule {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        match grammar::rule_fault(text) {
            Some(cause) => Err(RuleError::new(text, cause)),
            None => Ok(Self::checked(text)),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
