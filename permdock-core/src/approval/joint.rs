//! One request for a call that checks several rows.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use serde_json::Value;

use super::binding::{Arguments, Binding, Frames, write_extras};
use super::part::{AnyPart, Applied, Bound, Part};
use super::proposal::{Proposal, Terms, Unproposable, requirements};
use super::terms::{NamedRow, Stage};
use super::token::Token;
use crate::eval::walk::Outcome;
use crate::subject::Subject;
use crate::subject::actor::Actor;
use crate::subject::identity::Identity;
use crate::table::roles::RoleInfo;
use crate::table::vocabulary::Policy;

/// Describes the one request that these evaluations need together. At least one of them must ask,
/// and all that do must concern one tenant.
pub fn propose_jointly<V: Policy>(
    subject: &Subject<V>,
    evaluations: &[&dyn AnyPart],
    arguments: Arguments<'_>,
) -> Result<Proposal, Unproposable> {
    let principal = subject.identity().ok_or(Unproposable::NotAsked)?;
    propose(evaluations, arguments, (principal, subject.actor().cloned()), V::ROLES, V::WINDOW)
}

struct Member<'a> {
    evaluation: &'a dyn AnyPart,
    part: Part,
    binding: Binding,
    version: Option<String>,
}

impl Member<'_> {
    fn asks(&self) -> bool {
        self.part.outcome == Outcome::ApprovalRequired
    }
}

fn propose(
    evaluations: &[&dyn AnyPart],
    arguments: Arguments<'_>,
    (principal, actor): (Identity, Option<Actor>),
    roles: &[RoleInfo],
    window: u32,
) -> Result<Proposal, Unproposable> {
    // The input as it was sent is bound once for all, and not again by each check.
    let own = Arguments { input: arguments.input.map(|_| &[][..]), ..Arguments::default() };
    let mut members = Vec::new();
    for &evaluation in evaluations {
        let Bound(mut binding, version) = evaluation.bound(own);
        binding.take_failure().map_or(Ok(()), Err)?;
        members.push(Member { evaluation, part: evaluation.part(), binding, version });
    }
    let asking: Vec<&Member<'_>> = members.iter().filter(|member| member.asks()).collect();
    let first = &asking.first().ok_or(Unproposable::NotAsked)?.part;
    let bindings: Vec<&Binding> = asking.iter().map(|member| &member.binding).collect();
    let Terms { mut approvers, ttl, use_within, extends } =
        Terms::of(&bindings, roles, window, &principal);
    let (summary, except) = shown_and_excepted(&members, &asking)?;
    approvers.except = except.into_iter().collect();
    let rows = asking.iter().filter_map(|member| {
        let required = requirements(&member.binding, roles, principal.issuer.as_deref());
        Some((member.part.named_row()?, required.into_iter().flat_map(|it| it.stages).collect()))
    });
    approvers.stages = for_each_row(approvers.stages, &rows.collect::<Vec<_>>());

    let is_versioned = bindings.iter().any(|binding| binding.deciding.is_versioned());
    let [mut call, mut state, mut whole] = [(); 3].map(|()| Frames::default());
    call.field("several");
    call.value(&arguments.input.map(|input| Token::digest(input).to_string()));
    write_extras(&mut call, arguments.extras);
    state.value(&(&summary, &approvers.except));
    for member in &members {
        call.field(member.binding.parts().0.to_string());
        state.optional(member.version.as_deref().filter(|_| is_versioned));
        // Gaining or losing a plain allow must not void an approval, so only an ask's rules count.
        whole.optional(member.asks().then(|| member.binding.token().to_string()).as_deref());
    }
    state.failure.take().map_or(Ok(()), Err)?;
    let [call, state] = [call, state].map(|frames| Token::digest(&frames.bytes));
    [call, state].iter().for_each(|digest| whole.field(digest.to_string()));

    let mut carried = members.iter().map(|member| member.evaluation.carried(own).typed_input);
    let typed_input = carried.find_map(|typed| typed).or(arguments.input.map(<[u8]>::to_vec));
    let mut carried = evaluations[0].carried(arguments);
    carried.typed_input = typed_input;
    Ok(Proposal {
        token: Token::digest(&whole.bytes),
        call,
        state,
        permission: first.permission,
        scope: first.scope,
        resource: first.resource,
        row: first.row.clone(),
        tenant: first.tenant.clone(),
        team: first.team.clone(),
        principal,
        actor,
        approvers,
        ttl,
        use_within,
        extends,
        version: None,
        row_order: None,
        summary,
        carried,
        parts: members.iter().map(|member| member.part.clone()).collect(),
    })
}

type Summary = BTreeMap<String, Value>;

/// Applies the `.show` and `.except` of each rule that asks to every row of its resource, so that a
/// row which needs no approval itself is neither hidden from approvers nor signed for by its author.
fn shown_and_excepted(
    members: &[Member<'_>],
    asking: &[&Member<'_>],
) -> Result<(Summary, BTreeSet<String>), Unproposable> {
    let mut seen = HashSet::new();
    let mut templates = asking.to_vec();
    templates.retain(|Member { part, binding, .. }| {
        let rules = binding.deciding.rules.iter().map(|it| std::ptr::from_ref(it.rule));
        seen.insert((part.permission, Vec::from_iter(rules), binding.tenant_rules.is_empty()))
    });
    let (mut summary, mut except) = (Summary::new(), BTreeSet::new());
    for member @ Member { part, binding, .. } in members {
        let mut shown = Summary::new();
        // Approvers must learn nothing of another tenant's row beyond its id.
        let same =
            |it: &&&Member<'_>| it.part.resource == part.resource && it.part.tenant == part.tenant;
        let applied = templates
            .iter()
            .filter(same)
            .filter_map(|template| template.evaluation.applied_to(member.evaluation.row()?));
        for Applied(mut deciding) in applied {
            deciding.take_failure().map_or(Ok(()), Err)?;
            shown.extend(deciding.summary());
            except.append(&mut deciding.except);
        }
        if member.asks() {
            shown.extend(binding.deciding.summary());
            except.extend(binding.deciding.except.iter().cloned());
        }
        let name = part.named_row().map_or(part.permission.to_owned(), |row| row.to_string());
        summary.insert(format!("{name}: (permission)"), part.permission.into());
        for (label, value) in shown {
            let shared = match part.row {
                Some(_) => label.starts_with("input.").then(|| label.clone()),
                None => Some(format!("input.{label}")),
            };
            // The checks usually have one input, whose fields are shown once.
            let shared = shared.filter(|key| summary.get(key).is_none_or(|known| *known == value));
            summary.insert(shared.unwrap_or_else(|| format!("{name}: {label}")), value);
        }
    }
    Ok((summary, except))
}

/// Repeats each stage that names a relation, for each of `rows` whose own stages have its approvers.
fn for_each_row(combined: Vec<Stage>, rows: &[(NamedRow, Vec<Stage>)]) -> Vec<Stage> {
    let (mut stages, mut places) = (Vec::new(), Vec::<Range<usize>>::new());
    for mut stage in combined {
        stage.after = stage.after.iter().flat_map(|&earlier| places[earlier].clone()).collect();
        let start = stages.len();
        if stage.signers().any(|signers| !signers.relations.is_empty()) {
            let own = rows.iter().filter(|(_, own)| own.iter().any(|own| own.by == stage.by));
            stages.extend(own.map(|(row, _)| Stage { row: Some(row.clone()), ..stage.clone() }));
        }
        if stages.len() == start {
            stages.push(stage);
        }
        places.push(start..stages.len());
    }
    stages
}
