//! The config file of `permdock run`: for which resources commands are only observed, and for which
//! they may run while the server is down.

use std::path::Path;

use globset::{Glob, GlobMatcher};
use serde::Deserialize;

use crate::failure::Failure;
use crate::settings;

const MAX_PATTERN_BYTES: usize = 256;

/// Ordered from strict to lax, as is [`OnUnavailable`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    #[default]
    Enforce,
    Observe,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum OnUnavailable {
    #[default]
    Block,
    AllowWarn,
}

/// What applies to one resource.
#[derive(Default)]
pub(super) struct Terms {
    pub(super) mode: Mode,
    pub(super) on_unavailable: OnUnavailable,
}

impl Terms {
    /// The strictest of the bindings that match, so that their order changes nothing.
    pub(super) fn read(path: Option<&Path>, resource: Option<&str>) -> Result<Self, Failure> {
        let Some(path) = path else { return Ok(Self::default()) };
        let Config { mut bindings } = settings::read(path, |text| toml::from_str(text))?;
        bindings.retain(|binding| resource.is_some_and(|resource| binding.covers(resource)));
        let on_unavailable = bindings.iter().map(|binding| binding.on_approval_unavailable).min();
        Ok(Self {
            mode: bindings.iter().map(|binding| binding.mode).min().unwrap_or_default(),
            on_unavailable: on_unavailable.unwrap_or_default(),
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    #[serde(default)]
    bindings: Vec<Binding>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Binding {
    resources: Vec<Pattern>,
    #[serde(default)]
    mode: Mode,
    #[serde(default)]
    on_approval_unavailable: OnUnavailable,
}

impl Binding {
    fn covers(&self, resource: &str) -> bool {
        self.resources.iter().any(|Pattern(glob)| glob.is_match(resource))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Pattern(GlobMatcher);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // The matcher panics on a pattern that is huge or deeply nested.
        if text.len() > MAX_PATTERN_BYTES || text.matches('{').count() > 16 {
            return Err(format!("a pattern has at most {MAX_PATTERN_BYTES} bytes and 16 groups"));
        }
        Glob::new(&text).map(|glob| Self(glob.compile_matcher())).map_err(|error| error.to_string())
    }
}
