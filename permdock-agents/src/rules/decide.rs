//! The order of decision.

use super::glob::Glob;
use super::rule::Hit;
use super::set::Layer;
use super::target::{Subject, Target};
use super::tool::Kind;
use super::{Answer, Because, Mode, Rule, Ruling, ToolCall, ToolRules, Workspace, guard};

/// Files whose content some other program runs or trusts. Those that start with `//` stay
/// protected when the workspace is inside them.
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
    "//**/.claude/{settings.json,settings.local.json,hooks}",
];

impl ToolRules {
    /// Decides a call. It runs nothing, and reads the disk only for [`Workspace::on_disk`].
    pub fn decide(&self, call: &ToolCall, workspace: &Workspace) -> Ruling {
        self.decide_with(call, workspace, |own| own)
    }

    /// `review` may change the answer of these rules themselves, but not that of their ceilings.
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

/// Nobody is there to answer in `dont_ask`, whichever step asks.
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
        if !read_only && guard::could_change_config(target, &self.guarded) {
            return (Answer::Deny, Because::ConfigGuard);
        }
        if let Some(reason) = restriction(&self.deny, target) {
            return (Answer::Deny, reason);
        }
        if mode == Mode::Plan && !read_only {
            return (Answer::Deny, Because::Mode(mode));
        }
        if let Some(reason) = self.protection(target).or_else(|| restriction(&self.ask, target)) {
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
        if target.kind != Kind::Edit {
            return None;
        }
        let Subject::Place(place) = &target.subject else {
            return Some(Because::Unclear(Rule::checked("edit(.git)")));
        };
        let own = self.protected_paths.iter().map(String::as_str);
        own.chain(ALWAYS_PROTECTED.iter().copied())
            .find(|pattern| Glob::new(pattern).restricts(place) != Hit::No)
            .map(|pattern| Because::ProtectedPath(pattern.to_owned()))
    }
}

/// The first rule that matches, or else the first that might.
fn restriction(rules: &[Rule], target: &Target<'_>) -> Option<Because> {
    let mut unclear = None;
    for rule in rules {
        match rule.restricts(target) {
            Hit::Yes => return Some(Because::Rule(rule.clone())),
            Hit::Maybe => unclear = unclear.or(Some(rule)),
            Hit::No => {}
        }
    }
    unclear.cloned().map(Because::Unclear)
}
