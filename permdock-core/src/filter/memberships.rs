//! Splits the rows by the teams and ids that a subject's memberships are confined to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Display;
use std::iter::once;

use super::FilterError;
use crate::condition::sql::formula::Formula;
use crate::condition::sql::type_probe::Spelled;
use crate::eval::call::Call;
use crate::subject::held_roles::{HeldRoles, Place};
use crate::subject::membership::Membership;
use crate::table::roles::RoleSet;
use crate::table::row_id::RowId;
use crate::table::vocabulary::{Permission, Resource};

type Rows = Result<Formula, FilterError>;

/// A team and a row's id. `None` stands for any that no membership names.
type Scope<'a> = (Option<&'a str>, Option<&'a str>);

/// Calls `granted` with the roles held in each team and on each row that a membership names, and
/// joins the results into one formula.
pub(super) fn by_place<P: Permission>(
    call: Call<'_, P>,
    granted: impl Fn(HeldRoles<P::Policy>) -> Rows,
) -> Rows {
    let columns = P::Resource::COLUMNS;
    let mut scoped: HashMap<Scope<'_>, Vec<&Membership>> = HashMap::new();
    for one in call.subject.memberships() {
        if one.row.as_ref().is_none_or(|(resource, _)| resource == P::RESOURCE) {
            let scope = (one.team.as_deref(), one.row.as_ref().map(|(_, id)| id.as_str()));
            scoped.entry(scope).or_default().push(one);
        }
    }
    let teams: BTreeSet<&str> =
        scoped.keys().filter_map(|scope| columns.team.and(scope.0)).collect();
    let ids: BTreeSet<&str> = scoped.keys().filter_map(|scope| columns.id.and(scope.1)).collect();

    // There can be many teams and rows but few distinct results, so each result is stored once and
    // referred to by position.
    let (mut seen_roles, mut in_place, mut in_team) =
        (Vec::<(HeldRoles<P::Policy>, usize)>::new(), Vec::new(), Vec::new());
    let (mut teams_seen, mut team_outcomes) = (HashMap::new(), Vec::new());
    for team in once(None).chain(teams.iter().copied().map(Some)) {
        let mut outcomes = Vec::new();
        for id in once(None).chain(ids.iter().copied().map(Some)) {
            let place = Place {
                team: team.as_ref().map(|team| team as &dyn Display),
                row: id.as_ref().map(|id| (P::RESOURCE, RowId::One(id))),
                ..call.place()
            };
            let around = [(None, None), (team, None), (None, id), (team, id)]
                .map(|scope| scoped.get(&scope));
            let held = HeldRoles::among(
                call.subject,
                place,
                around.into_iter().flatten().flatten().copied(),
            );
            let (roles, member) = (held.roles, held.member);
            let seen = seen_roles
                .iter()
                .find(|(seen, _)| seen.member == member && seen.roles.words() == roles.words());
            outcomes.push(match seen {
                Some(&(_, outcome)) => outcome,
                None => {
                    let outcome = position(&mut in_place, granted(held)?);
                    seen_roles.push((HeldRoles { roles, member }, outcome));
                    outcome
                }
            });
        }
        team_outcomes.push(match teams_seen.get(&outcomes) {
            Some(&outcome) => outcome,
            None => {
                let outcome =
                    position(&mut in_team, cases(columns.id, &ids, &outcomes, &in_place)?);
                *teams_seen.entry(outcomes).or_insert(outcome)
            }
        });
    }
    cases(columns.team, &teams, &team_outcomes, &in_team)
}

fn position(distinct: &mut Vec<Formula>, rows: Formula) -> usize {
    distinct.iter().position(|seen| *seen == rows).unwrap_or_else(|| {
        distinct.push(rows);
        distinct.len() - 1
    })
}

/// `outcomes` are positions in `formulas`: first for any other name, then for each of `names`.
fn cases<Row>(
    spell: Option<impl Fn(Option<&Row>, &[&str]) -> Spelled>,
    names: &BTreeSet<&str>,
    outcomes: &[usize],
    formulas: &[Formula],
) -> Rows {
    let otherwise = outcomes[0];
    let mut groups: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for (name, &outcome) in names.iter().zip(&outcomes[1..]).filter(|(_, own)| **own != otherwise) {
        groups.entry(outcome).or_default().push(name);
    }
    let (mut named, mut rest) = (Formula::FALSE, formulas[otherwise].clone());
    for (outcome, names) in groups {
        let here = spell.as_ref().map_or(Ok(Formula::FALSE), |spell| spell(None, &names).0)?;
        rest = rest & !here.clone();
        named = named | (here & formulas[outcome].clone());
    }
    Ok(named | rest)
}
