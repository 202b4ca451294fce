//! Parts of a catalog, in words. Text from a file is only ever written through [`code`].

use permdock_core::catalog::model::{Approval, Effect, Quota, Rule, SignIn, Stage, Who};

use crate::escape::inert;

const LISTED: usize = 12;

/// A Markdown code span, which also reads well in a terminal, with nothing unprintable in it.
pub(super) fn code(text: impl AsRef<str>) -> String {
    let text = inert(text.as_ref());
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

pub(super) fn list(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let listed = join(names.by_ref().take(LISTED).map(code), ", ");
    match names.count() {
        0 if listed.is_empty() => "nothing".to_owned(),
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

pub(super) fn join(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}

pub(super) fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn duration(seconds: u32) -> String {
    let units = [(86_400, 'd'), (3_600, 'h'), (60, 'm')];
    let (size, unit) =
        units.into_iter().find(|&(size, _)| seconds.is_multiple_of(size)).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / size)
}

pub(super) fn who(who: &Who) -> String {
    let users = who.users.iter().map(|user| match &user.issuer {
        Some(issuer) => format!("the user {} of {}", code(&user.id), code(issuer)),
        None => format!("the user {}", code(&user.id)),
    });
    let holders = who.holders.iter().map(|key| format!("a holder of {}", code(key)));
    let relations = who.relations.iter().map(|name| format!("the related {}", code(name)));
    let mut text =
        join(who.roles.iter().map(code).chain(users).chain(holders).chain(relations), " + ");
    if text.is_empty() {
        text.push_str(if who.anyone { "anyone" } else { "any signed-in user" });
    }
    text.extend(who.plans.iter().map(|plan| format!(" on the plan {}", code(plan))));
    text.extend(who.assurance.iter().map(sign_in));
    text
}

pub(super) fn any_of(alternatives: &[Who]) -> String {
    join(alternatives.iter().map(who), " or ")
}

fn sign_in(SignIn { acr, amr, max_age_seconds }: &SignIn) -> String {
    let parts = [
        (!acr.is_empty()).then(|| format!(" at {}", join(acr.iter().map(code), " or "))),
        (!amr.is_empty()).then(|| format!(" with {}", list(amr))),
        max_age_seconds.map(|age| format!(" in the last {}", duration(age))),
    ];
    format!(" (signed in{})", join(parts.into_iter().flatten(), ""))
}

pub(super) fn stages(approval: &Approval) -> String {
    let stage = |stage: &Stage| {
        format!("{} from {}", count(stage.quorum.into(), "approval"), any_of(&stage.by))
    };
    join(approval.stages.iter().map(stage), if approval.sequential { ", then " } else { " and " })
}

pub(super) fn escalations(stage: &Stage) -> String {
    let each = stage.escalations.iter();
    let each = each.map(|one| format!("{} after {}", any_of(&one.to), duration(one.after_seconds)));
    if stage.escalations.is_empty() { "nobody".to_owned() } else { join(each, " and ") }
}

/// ` (the rule `frozen`)`, if it has a name.
pub(super) fn name(rule: &Rule) -> String {
    rule.name.as_ref().map(|name| format!(" (the rule {})", code(name))).unwrap_or_default()
}

/// When a rule applies.
pub(super) fn circumstances(rule: &Rule) -> Vec<String> {
    let constants = rule.constants.iter().map(|(name, value)| code(format!("{name} = {value}")));
    let parts = [
        rule.when.as_ref().map(|when| format!("when {}", code(when))),
        (!rule.constants.is_empty()).then(|| format!("where {}", join(constants, " and "))),
        rule.valid_from_utc.map(|from| format!("from {from}Z")),
        rule.valid_until_utc.map(|until| format!("until {until}Z")),
        rule.break_glass
            .as_ref()
            .map(|glass| format!("by breaking the glass for {}", list(&glass.purposes))),
    ];
    parts.into_iter().flatten().collect()
}

/// When a rule applies, and on what terms an allow grants.
pub(super) fn terms(rule: &Rule) -> Vec<String> {
    let lifts = rule.break_glass.as_ref().map(|glass| &glass.lifts);
    let approval = rule.approval.as_ref().filter(|_| rule.effect == Effect::Allow);
    let parts = [
        lifts
            .filter(|lifts| !lifts.is_empty())
            .map(|lifts| format!("despite the deny {}", list(lifts))),
        (!rule.waives.is_empty()).then(|| format!("without the approval {}", list(&rule.waives))),
        rule.fields.as_ref().map(|fields| format!("to the fields {}", list(fields))),
        rule.quota.as_ref().map(quota),
        approval.map(|approval| format!("with {}", stages(approval))),
    ];
    circumstances(rule).into_iter().chain(parts.into_iter().flatten()).collect()
}

/// The parts to follow a verb, or `otherwise` if there are none.
pub(super) fn after_verb(parts: Vec<String>, otherwise: &str) -> String {
    if parts.is_empty() { otherwise.to_owned() } else { format!(" {}", parts.join(", ")) }
}

fn quota(&Quota { count: calls, window_seconds, soft, alert_at, per_tenant }: &Quota) -> String {
    format!(
        "for {} in {} per {}{}{}",
        count(calls as usize, "call"),
        duration(window_seconds),
        if per_tenant { "tenant" } else { "user" },
        if soft { " (a soft limit)" } else { "" },
        alert_at.map(|at| format!(" (alerting at {at})")).unwrap_or_default(),
    )
}
