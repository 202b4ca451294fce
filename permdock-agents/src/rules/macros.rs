//! Rules in Rust, checked by the compiler.

use super::grammar::{self, Fault};
use super::set::{BYPASS_NOT_ALLOWED, Layer};
use super::{Mode, Rule, ToolRules};

/// Builds [`ToolRules`](crate::ToolRules), and fails `cargo check` for a bad rule. The keys are
/// those of a rules file, in any order, and each is optional.
///
/// ```
/// let rules = permdock_agents::tool_rules! {
///     mode: AcceptEdits,
///     allow: ["bash(git status)", "bash(npm test:*)"],
///     ask: ["bash(git push:*)"],
///     deny: ["bash(rm:*)", "read(secrets/**)"],
///     protected_paths: [".github/**"],
///     allow_bypass: true,
/// };
/// ```
///
/// A rule that could never match does not compile:
///
/// ```compile_fail,E0080
/// let rules = permdock_agents::tool_rules! { deny: ["Bash(rm:*)"] };
/// ```
///
/// Nor does `Bypass` without `allow_bypass`:
///
/// ```compile_fail,E0080
/// let rules = permdock_agents::tool_rules! { mode: Bypass };
/// ```
#[macro_export]
macro_rules! tool_rules {
    (@value mode $mode:ident) => { ::core::option::Option::Some($crate::Mode::$mode) };
    (@value protected_paths [$($path:expr),* $(,)?]) => {
        &[$({ const _: () = $crate::__WrittenRules::check_path($path); $path }),*]
    };
    (@value $list:ident [$($rule:expr),* $(,)?]) => {
        &[$({ const _: () = $crate::__WrittenRules::check_rule($rule); $rule }),*]
    };
    (@value $key:ident $value:tt) => { $value };
    ($($key:ident : $value:tt),* $(,)?) => {{
        #[allow(clippy::needless_update)]
        const WRITTEN_RULES: $crate::__WrittenRules = $crate::__WrittenRules {
            $($key: $crate::tool_rules!(@value $key $value),)*
            ..$crate::__WrittenRules::NONE
        };
        const _: () = WRITTEN_RULES.check_mode();
        WRITTEN_RULES.build()
    }};
}

/// What `tool_rules!` expands to. A struct, so that the compiler reports unknown and repeated keys.
#[doc(hidden)]
pub struct WrittenRules {
    pub mode: Option<Mode>,
    pub allow: &'static [&'static str],
    pub ask: &'static [&'static str],
    pub deny: &'static [&'static str],
    pub protected_paths: &'static [&'static str],
    pub allow_bypass: bool,
}

impl WrittenRules {
    pub const NONE: Self = Self {
        mode: None,
        allow: &[],
        ask: &[],
        deny: &[],
        protected_paths: &[],
        allow_bypass: false,
    };

    #[track_caller]
    pub const fn check_rule(rule: &str) {
        refuse(rule, grammar::rule_fault(rule));
    }

    #[track_caller]
    pub const fn check_path(pattern: &str) {
        refuse(pattern, grammar::glob_fault(pattern));
    }

    #[track_caller]
    pub const fn check_mode(&self) {
        let permitted = self.allow_bypass || !matches!(self.mode, Some(Mode::Bypass));
        assert!(permitted, "{}", BYPASS_NOT_ALLOWED);
    }

    pub fn build(&self) -> ToolRules {
        let rules = |texts: &[&str]| texts.iter().copied().map(Rule::checked).collect();
        ToolRules::of(Layer {
            mode: self.mode,
            allow: rules(self.allow),
            ask: rules(self.ask),
            deny: rules(self.deny),
            protected_paths: self.protected_paths.iter().copied().map(str::to_owned).collect(),
            allow_bypass: self.allow_bypass,
            ..Layer::default()
        })
    }
}

/// Fails the build, quoting the rule. A `const fn` has no `format!`.
#[track_caller]
#[allow(clippy::panic, reason = "only ever evaluated at compile time")]
const fn refuse(rule: &str, fault: Fault) {
    let Some(cause) = fault else { return };
    let (mut message, mut length) = ([0; 1536], 0);
    let quoted = rule.split_at(rule.floor_char_boundary(1024)).0;
    let mut pieces: &[&str] = &["bad rule \"", quoted, "\": ", cause];
    while let [piece, rest @ ..] = pieces {
        let free = message.split_at_mut(length).1;
        free.split_at_mut(piece.len()).0.copy_from_slice(piece.as_bytes());
        length += piece.len();
        pieces = rest;
    }
    match str::from_utf8(message.split_at(length).0) {
        Ok(message) => panic!("{}", message),
        Err(_) => panic!("{}", cause),
    }
}
