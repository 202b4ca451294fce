//! Decides a tool call: which checks and rules are tried, and in what order.

use std::cell::LazyCell;
use std::slice;

use super::glob::Glob;
use super::hit::Hit;
use super::set::Layer;
use super::shell::{Script, Word};
use super::target::{Subject, Target};
use super::tool::Kind;
use super::workspace::{Place, fold};
use super::{Answer, Because, Mode, Rule, Ruling, ToolCall, ToolRules, Workspace, guard};

/// Paths that an edit must ask for, because another program runs or trusts their content. A pattern
/// that starts with `//` also applies when the workspace is inside the folder it names.
const ALWAYS_PROTECTED: &[&str] = &[
    ".git",
    ".ssh",
    ".claude",
    ".mcp.json",
    ".gitconfig",
    ".profile",
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".bash_logout",
    ".bash_aliases",
    ".zshrc",
    ".zshenv",
    ".zprofile",
    ".zlogin",
    ".zlogout",
    "config.fish",
    "//**/.git",
    "//**/.ssh",
    HOOK_SETTINGS,
];
/// Claude Code's settings and hooks. An agent that edited them could turn PermDock's hook off.
const HOOK_SETTINGS: &str = "//**/.claude/{settings.json,settings.local.json,hooks}";

impl ToolRules {
    /// Decides a call. It runs nothing, and reads the disk only for [`Workspace::on_disk`].
    pub fn decide(&self, call: &ToolCall, workspace: &Workspace) -> Ruling {
        self.decide_with(call, workspace, |own| own)
    }

    /// Like `decide`, but `review` may change these rules' answer before the ceilings are applied.
    pub(crate) fn decide_with(
        &self,
        call: &ToolCall,
        workspace: &Workspace,
        review: impl FnOnce(Ruling) -> Ruling,
    ) -> Ruling {
        let Some(target) = Target::of(call, workspace) else {
            return Ruling { answer: Answer::Deny, reason: Because::TooLarge };
        };
        let mut ruling = review(self.own.decide(&target, self.mode()));
        for ceiling in &self.ceilings {
            let Ruling { answer, reason } = ceiling.decide(&target, ceiling.mode_as_ceiling());
            if answer > ruling.answer {
                ruling = Ruling { answer, reason: Because::Ceiling(Box::new(reason)) };
            }
        }
        unattended(ruling, self.mode())
    }
}

/// Turns an ask into a denial in the mode `dont_ask`, where nobody is there to answer.
fn unattended(ruling: Ruling, mode: Mode) -> Ruling {
    match (ruling.answer, mode) {
        (Answer::Ask, Mode::DontAsk) => {
            Ruling { answer: Answer::Deny, reason: Because::Mode(mode) }
        }
        _ => ruling,
    }
}

impl Layer {
    fn mode_as_ceiling(&self) -> Mode {
        let restricts =
            !(self.deny.is_empty() && self.ask.is_empty() && self.protected_paths.is_empty());
        let only_restricts = restricts && self.allow.is_empty();
        self.mode.unwrap_or(if only_restricts { Mode::Bypass } else { Mode::Default })
    }

    fn decide(&self, target: &Target<'_>, mode: Mode) -> Ruling {
        let (answer, reason) = self.first_answer(target, mode);
        unattended(Ruling { answer, reason }, mode)
    }

    fn first_answer(&self, target: &Target<'_>, mode: Mode) -> (Answer, Because) {
        let read_only = match target.kind {
            Kind::Read | Kind::Todo => true,
            Kind::Other => self.read_only.iter().any(|tool| tool == target.tool),
            _ => false,
        };
        let config =
            if read_only { Hit::No } else { guard::could_change_config(target, &self.guarded) };
        if config == Hit::Yes {
            return (Answer::Deny, Because::ConfigGuard);
        }
        let doubt = match restriction(&self.deny, target) {
            Some((Hit::Maybe, reason)) => Some(reason),
            Some((_, reason)) => return (Answer::Deny, reason),
            None => (config == Hit::Maybe).then_some(Because::ConfigGuard),
        };
        if mode == Mode::Plan && !read_only {
            return (Answer::Deny, Because::Mode(mode));
        }
        let asked = || restriction(&self.ask, target).map(|(_, reason)| reason);
        if let Some(reason) = doubt.or_else(|| self.protection(target)).or_else(asked) {
            return (Answer::Ask, reason);
        }
        if let Some(rule) = Rule::allowing(&self.allow, target) {
            return (Answer::Allow, Because::Rule(rule.clone()));
        }
        let inside = matches!(&target.subject, Subject::Place(place) if place.is_in_workspace());
        if read_only && (inside || target.kind != Kind::Read) {
            return (Answer::Allow, Because::ReadOnly);
        }
        let answer = match mode {
            Mode::Bypass => Answer::Allow,
            Mode::AcceptEdits if inside => Answer::Allow,
            _ => Answer::Ask,
        };
        (answer, Because::Mode(mode))
    }

    fn protection(&self, target: &Target<'_>) -> Option<Because> {
        let pattern = match (&target.subject, target.kind) {
            (Subject::Place(place), Kind::Edit) => self.protecting(slice::from_ref(place)),
            (_, Kind::Edit) => return Some(Because::Unclear(Rule::checked("edit(.git)"))),
            (Subject::Script(script), _) => self.protecting_from(script, target.workspace),
            _ => None,
        };
        pattern.map(|pattern| Because::ProtectedPath(pattern.to_owned()))
    }

    fn protecting(&self, places: &[Place<'_>]) -> Option<&str> {
        let own = self.protected_paths.iter().map(String::as_str);
        own.chain(ALWAYS_PROTECTED.iter().copied()).find(|pattern| covers_any(pattern, places))
    }

    /// The protected pattern that a script may write to, if any. An output redirect counts as an
    /// edit. An argument may be only read, as in `find -path ./.git`, so arguments are checked
    /// against the hook's settings alone.
    fn protecting_from(&self, script: &Script, workspace: &Workspace) -> Option<&str> {
        let place = |word: &Word| workspace.place(&word.shown(), None);
        let outputs: Vec<_> = script.outputs.iter().filter_map(place).collect();
        self.protecting(&outputs).or_else(|| {
            let near = script.words.iter().filter(|word| fold(&word.text).contains(".claude/"));
            let arguments: Vec<_> = near.filter_map(place).collect();
            covers_any(HOOK_SETTINGS, &arguments).then_some(HOOK_SETTINGS)
        })
    }
}

fn covers_any(pattern: &str, places: &[Place<'_>]) -> bool {
    let glob = LazyCell::new(|| Glob::new(pattern));
    places.iter().any(|place| glob.restricts(place) != Hit::No)
}

/// How surely any of these deny or ask rules matches, and the first rule that matches that surely.
fn restriction(rules: &[Rule], target: &Target<'_>) -> Option<(Hit, Because)> {
    let (mut surest, mut found) = (Hit::No, None);
    for rule in rules {
        match rule.restricts(target) {
            Hit::Yes => return Some((Hit::Yes, Because::Rule(rule.clone()))),
            hit if hit > surest => (surest, found) = (hit, Some(rule)),
            _ => {}
        }
    }
    let is_search = matches!(target.subject, Subject::Place(_));
    let reason = if is_search { Because::Reaches } else { Because::Unclear };
    found.map(|rule| (surest, reason(rule.clone())))
}
