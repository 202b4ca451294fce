//! The walk over a permission's rules, with sets of rows in place of flags.
//!
//! Each rule is still judged by [`Matcher`], once for each result that its condition could have on
//! a row.

use std::cell::OnceCell;

use super::FilterError;
use super::memberships::by_place;
use super::trees::Trees;
use crate::condition::given::Missing;
use crate::condition::sql::formula::{Formula, Test};
use crate::condition::sql::tree::{Tree, Truth};
use crate::eval::call::{Call, system_clock};
use crate::eval::matcher::{Fit, Matcher, run};
use crate::eval::walk::sets_aside;
use crate::subject::Subject;
use crate::subject::held_roles::HeldRoles;
use crate::table::relations::RelationInfo;
use crate::table::rule::{Demand, Effect, Rule};
use crate::table::vocabulary::{GivenOf, Permission, Resource, Target, TreeOf};

type Rows = Result<Formula, FilterError>;

/// The rows for which `can` is true.
pub(super) fn granted<P: Permission>(subject: &Subject<P::Policy>, trees: &Trees<P>) -> Rows {
    if subject.undelegated(P::SCOPE, P::READ_ONLY).is_some() {
        return Ok(Formula::FALSE);
    }
    let call = Call::<P>::bare(subject, system_clock);
    let givens = (call.given(), call.given_to_resource(), call.given_to_all());
    let entries = (entries::<P>(trees.own, &givens.0))
        .chain(entries::<P::Resource>(trees.wildcard, &givens.1))
        .chain(entries::<P::Policy>(&[], &givens.2));
    let own_tenant = match &P::Resource::COLUMNS.tenant {
        Some(tenant) => tenant.truth(&givens.1)?.holds,
        None => (!P::Resource::TENANT_SCOPED).into(),
    };
    let rules = Rules { call, entries: entries.collect(), own_tenant };
    by_place(call, |held| rules.granted(held))
}

/// A rule, whose condition runs at most once, and only if the rule is for the subject.
struct Entry<'a> {
    rule: &'static Rule,
    condition: Box<dyn Fn() -> Result<Truth, FilterError> + 'a>,
    truth: OnceCell<Result<Truth, FilterError>>,
}

fn entries<'a, T: Target>(
    trees: &'static [TreeOf<T>],
    given: &'a GivenOf<'a, T>,
) -> impl Iterator<Item = Entry<'a>> {
    T::RULES.iter().zip(T::CODE).enumerate().map(move |(position, (rule, code))| {
        let condition = move || match trees.get(position) {
            None | Some(Tree::RowFree) => Ok(match run::<T>(code, given) {
                Ok(Ok(holds)) => Truth::of(holds.into()),
                Ok(Err(_)) | Err(_) => Truth::FAILED,
            }),
            Some(tree) => tree.truth(given),
        };
        Entry { rule, condition: Box::new(condition), truth: OnceCell::new() }
    })
}

struct Rules<'a, P: Permission> {
    call: Call<'a, P>,
    entries: Vec<Entry<'a>>,
    own_tenant: Formula,
}

impl<P: Permission> Rules<'_, P> {
    fn granted(&self, HeldRoles { roles, member }: HeldRoles<P::Policy>) -> Rows {
        let matcher =
            |row_in_tenant| Matcher::holding(self.call, HeldRoles { roles, member }, row_in_tenant);
        let (inside, outside) = (matcher(true), matcher(false));
        let mut applying = Vec::new();
        for entry in &self.entries {
            // A rule that applies to other tenants' rows also applies to the subject's own.
            let (here, anywhere) = (self.applies(&inside, entry)?, self.applies(&outside, entry)?);
            let rows =
                if here == anywhere { here } else { (self.own_tenant.clone() & here) | anywhere };
            applying.extend((rows != Formula::FALSE).then_some((entry.rule, rows)));
        }
        let any = |wanted: &dyn Fn(&Rule) -> bool| {
            Formula::any(
                applying.iter().filter(|(rule, _)| wanted(rule)).map(|(_, rows)| rows.clone()),
            )
        };
        // An approval that is still to be given is no grant, so it stops a row as a deny does.
        let stops = applying
            .iter()
            .filter(|(rule, _)| rule.effect == Effect::Deny || rule.approval.is_some());
        let passed = stops.map(|(rule, rows)| {
            !rows.clone()
                | any(&|allow| rule.name.is_some_and(|name| sets_aside(allow, rule.effect, name)))
        });
        Ok(any(&|rule| rule.effect == Effect::Allow) & Formula::all(passed))
    }

    fn applies(&self, matcher: &Matcher<'_, P>, entry: &Entry<'_>) -> Rows {
        let rule = entry.rule;
        let applies_if = |answer| matcher.judge(rule, Fit::Yes, || Ok(answer)).applies(rule.effect);
        if !applies_if(Ok(true)) {
            return Ok(Formula::FALSE);
        }
        let mut fitting = Formula::FALSE;
        for clause in matcher.held_clauses(rule) {
            let demands = clause.demands.iter().map(|demand| self.meets(matcher, demand));
            fitting = fitting | Formula::all(demands.collect::<Result<Vec<_>, _>>()?);
        }
        if fitting == Formula::FALSE {
            return Ok(fitting);
        }
        let Truth { holds, fails } = entry.truth.get_or_init(&entry.condition).clone()?;
        Ok(fitting & (holds | (fails & applies_if(Err(Missing::Row)).into())))
    }

    fn meets(&self, matcher: &Matcher<'_, P>, demand: &Demand) -> Rows {
        let Demand::Relation(relation) = demand else {
            return Ok((matcher.fit(demand) == Fit::Yes).into());
        };
        let relations = P::Resource::GRAPH.relations;
        let info = relations.get(usize::from(relation.position));
        let fields = (P::Resource::COLUMNS.relations.iter())
            .filter(|(position, _)| info.is_some_and(|info| info.includes.contains(position)))
            .map(|(_, field)| Ok(field.truth(&self.call.given_to_resource())?.holds));
        let sourced = (info.iter().flat_map(|info| info.includes))
            .filter(|&&included| {
                relations.get(usize::from(included)).is_some_and(RelationInfo::is_sourced)
            })
            .map(|&included| Ok(Test::Related(included).into()));
        fields.chain(sourced).collect::<Result<Vec<_>, _>>().map(Formula::any)
    }
}
