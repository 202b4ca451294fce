//! Rules in TOML.

use serde::Deserialize;
use toml::Spanned;

use super::grammar::{self, Fault};
use super::set::{BYPASS_NOT_ALLOWED, Layer};
use super::{Mode, Rule, RuleError, ToolRules};

const LARGEST_FILE: usize = 1 << 20;

/// A rules file is not valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct RulesError {
    line: usize,
    message: String,
}

impl RulesError {
    /// The line of the mistake, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    fn at(text: &str, offset: usize, message: &str) -> Self {
        let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        Self { line, message: super::one_line(message, 400) }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    mode: Option<Spanned<Mode>>,
    allow: Vec<Spanned<String>>,
    ask: Vec<Spanned<String>>,
    deny: Vec<Spanned<String>>,
    protected_paths: Vec<Spanned<String>>,
    allow_bypass: bool,
}

impl ToolRules {
    /// Reads the keys `mode`, `allow`, `ask`, `deny`, `protected_paths` and `allow_bypass`, all
    /// optional.
    ///
    /// # Errors
    ///
    /// For bad TOML, an unknown key, a bad rule, or `bypass` without `allow_bypass`.
    pub fn from_toml(text: &str) -> Result<Self, RulesError> {
        if text.len() > LARGEST_FILE {
            return Err(RulesError::at(text, 0, "the file is larger than 1 MiB"));
        }
        let file: File = toml::from_str(text).map_err(|error| {
            RulesError::at(text, error.span().map_or(0, |span| span.start), error.message())
        })?;
        if let Some(mode) = &file.mode
            && *mode.get_ref() == Mode::Bypass
            && !file.allow_bypass
        {
            return Err(RulesError::at(text, mode.span().start, BYPASS_NOT_ALLOWED));
        }
        Ok(Self::of(Layer {
            mode: file.mode.map(Spanned::into_inner),
            allow: each(text, &file.allow, grammar::rule_fault, Rule::checked)?,
            ask: each(text, &file.ask, grammar::rule_fault, Rule::checked)?,
            deny: each(text, &file.deny, grammar::rule_fault, Rule::checked)?,
            protected_paths: each(text, &file.protected_paths, grammar::glob_fault, str::to_owned)?,
            allow_bypass: file.allow_bypass,
            ..Layer::default()
        }))
    }
}

fn each<T>(
    text: &str,
    items: &[Spanned<String>],
    fault: fn(&str) -> Fault,
    make: fn(&str) -> T,
) -> Result<Vec<T>, RulesError> {
    let read = |item: &Spanned<String>| match fault(item.get_ref()) {
        None => Ok(make(item.get_ref())),
        Some(cause) => {
            let error = RuleError::new(item.get_ref(), cause);
            Err(RulesError::at(text, item.span().start, &error.to_string()))
        }
    };
    items.iter().map(read).collect()
}
