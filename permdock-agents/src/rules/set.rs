//! A set of rules, and the ways to derive one from another.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Mode, Rule};

/// The rules of one agent. Write them with [`tool_rules!`](crate::tool_rules), or read them with
/// [`from_toml`](Self::from_toml). By default only read-only work runs unasked.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ToolRules {
    pub(super) own: Arc<Layer>,
    pub(super) ceilings: Vec<Arc<Layer>>,
}

/// Rules that decide a call without regard to any others.
#[derive(Clone, Debug, Default)]
pub(super) struct Layer {
    pub mode: Option<Mode>,
    pub allow: Vec<Rule>,
    pub ask: Vec<Rule>,
    pub deny: Vec<Rule>,
    pub protected_paths: Vec<String>,
    pub allow_bypass: bool,
    pub read_only: Vec<String>,
    pub guarded: Vec<PathBuf>,
}

pub(super) const BYPASS_NOT_ALLOWED: &str = "the mode `bypass` needs `allow_bypass` to be true";

/// The rules do not permit [`Mode::Bypass`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{BYPASS_NOT_ALLOWED}")]
pub struct BypassNotAllowed;

impl ToolRules {
    pub(super) fn of(layer: Layer) -> Self {
        Self { own: Arc::new(layer), ceilings: Vec::new() }
    }

    fn changed(&self, change: impl FnOnce(&mut Layer)) -> Self {
        let mut rules = self.clone();
        change(Arc::make_mut(&mut rules.own));
        rules
    }

    /// Declares the app's own tools read-only, so that they run unasked in every mode. It changes
    /// nothing for a built-in tool.
    pub fn read_only(&self, tools: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.changed(|own| own.read_only.extend(tools.into_iter().map(|t| t.as_ref().to_owned())))
    }

    /// The current mode.
    pub fn mode(&self) -> Mode {
        self.own.mode.unwrap_or_default()
    }

    /// The same rules in another mode.
    ///
    /// # Errors
    ///
    /// For [`Mode::Bypass`], unless the rules have `allow_bypass`.
    pub fn with_mode(&self, mode: Mode) -> Result<Self, BypassNotAllowed> {
        if mode == Mode::Bypass && !self.own.allow_bypass {
            return Err(BypassNotAllowed);
        }
        Ok(self.changed(|own| own.mode = Some(mode)))
    }

    /// The same rules with one more allow rule. Deny rules, ask rules and ceilings still win.
    pub fn with_allow(&self, rule: Rule) -> Self {
        self.changed(|own| {
            if !own.allow.contains(&rule) {
                own.allow.push(rule);
            }
        })
    }

    /// Decides each call under `ceiling` and its ceilings too. The stricter answer wins.
    ///
    /// A ceiling that only lists restrictions, with no mode and no allow rule, leaves all other
    /// calls alone. To cap a subagent by all that its parent may do, state the parent's mode:
    /// `child.capped_by(&parent.with_mode(parent.mode())?)`.
    pub fn capped_by(&self, ceiling: &Self) -> Self {
        let mut rules = self.clone();
        rules.ceilings.push(Arc::clone(&ceiling.own));
        rules.ceilings.extend(ceiling.ceilings.iter().cloned());
        rules
    }

    /// Puts one more file under the config guard, such as the one that these rules came from.
    pub fn guarding(&self, path: impl Into<PathBuf>) -> Self {
        self.changed(|own| own.guarded.push(path.into()))
    }
}
