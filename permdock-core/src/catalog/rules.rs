//! Names the rules of one table.
//!
//! The table's structs are taken apart in full, so that a new field must be given a place.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

use super::model::{self, Names, Set, Who};
use super::source::readable;
use crate::canonical::Bindable;
use crate::table::roles::RoleInfo;
use crate::table::rule::{
    Approval, ApprovalStage, AssuranceTerms, Clause, Demand, Duty, Effect, Glass, Limit,
    RelationRef, Rule, User, Validity, Values,
};
use crate::table::vocabulary::{Policy, Target};

pub(super) fn rules<T: Target>() -> Set<model::Rule> {
    let mut named = Vec::new();
    for (own, code) in T::RULES.iter().zip(T::CODE) {
        named.push(rule(own, code.constants, T::Policy::ROLES));
    }
    Set::from_iter(named)
}

pub(super) fn names(names: &[&str]) -> Names {
    names.iter().map(|&name| name.to_owned()).collect()
}

fn rule(rule: &Rule, constants: Option<fn(Values<'_>)>, roles: &[RoleInfo]) -> model::Rule {
    let Rule {
        effect,
        name,
        to,
        condition,
        approval: terms,
        waives,
        validity,
        fields,
        limit,
        obligations,
        glass,
        origin: _,
        broken: _,
    } = *rule;
    let Validity { from, until } = validity.unwrap_or(Validity { from: None, until: None });
    let mut values = BTreeMap::new();
    if let Some(constants) = constants {
        constants(&mut |value| _ = values.insert(readable(value.name()), json(value)));
    }
    model::Rule {
        effect: match effect {
            Effect::Allow => model::Effect::Allow,
            Effect::Ask => model::Effect::Ask,
            Effect::Deny => model::Effect::Deny,
        },
        to: clauses(to, roles),
        name: name.map(str::to_owned),
        when: condition.map(readable),
        constants: values,
        valid_from_utc: from.map(utc),
        valid_until_utc: until.map(utc),
        break_glass: glass.map(|&Glass { lifts, purposes }| model::Glass {
            purposes: names(purposes),
            lifts: names(lifts),
        }),
        approval: terms.map(|terms| approval(terms, roles).into()),
        waives: names(waives),
        fields: fields.map(names),
        quota: limit.map(|&Limit { count, window, soft, alert_at, per_tenant }| model::Quota {
            count,
            window_seconds: window,
            soft,
            alert_at,
            per_tenant,
        }),
        obligations: obligations.iter().map(obligation).collect(),
    }
}

fn approval(approval: &Approval, roles: &[RoleInfo]) -> model::Approval {
    let Approval { stages, sequential, ttl, use_within, except, distinct, stale_on_change, shown } =
        *approval;
    let stage = |&ApprovalStage { by, quorum, escalations }| model::Stage {
        by: clauses(by, roles),
        quorum,
        escalations: (escalations.iter())
            .map(|&(after, to)| model::Escalation { after_seconds: after, to: clauses(to, roles) })
            .collect(),
    };
    let mut stages: Vec<_> = stages.iter().map(stage).collect();
    if !sequential {
        stages.sort();
    }
    model::Approval {
        stages,
        distinct,
        sequential,
        ttl_seconds: ttl,
        use_within_seconds: use_within,
        except: except.map(readable),
        stale_on_change,
        show: names(shown),
    }
}

fn clauses(clauses: &[Clause], roles: &[RoleInfo]) -> Set<Who> {
    clauses.iter().map(|clause| who(clause, roles)).collect()
}

fn who(&Clause { anyone, roles, demands, users }: &Clause, declared: &[RoleInfo]) -> Who {
    let name = |position: u16| declared[usize::from(position)].name.to_owned();
    let user =
        |&User { id, issuer }| model::User { id: id.to_owned(), issuer: issuer.map(str::to_owned) };
    let (mut plans, mut relations, mut holders, mut assurance) = (vec![], vec![], vec![], vec![]);
    for demand in demands {
        match *demand {
            Demand::Plan(plan) => plans.push(name(plan)),
            Demand::Holder(key) => holders.push(key.to_owned()),
            Demand::Assurance(&AssuranceTerms { acr, amr, max_age }) => assurance
                .push(model::SignIn { acr: names(acr), amr: names(amr), max_age_seconds: max_age }),
            Demand::Relation(RelationRef {
                resource,
                name,
                position: _,
                needs_source: _,
                through,
            }) => {
                let links: String = through.iter().map(|link| format!(" > {link}")).collect();
                relations.push(format!("{resource}.{name}{}", links.replacen(" >", " through", 1)))
            }
        }
    }
    Who {
        anyone,
        authenticated: !anyone && roles.is_empty() && demands.is_empty() && users.is_empty(),
        roles: roles.iter().copied().map(name).collect(),
        plans: Set::from_iter(plans),
        relations: Set::from_iter(relations),
        holders: Set::from_iter(holders),
        users: users.iter().map(user).collect(),
        assurance: Set::from_iter(assurance),
    }
}

fn obligation(duty: &Duty) -> String {
    match *duty {
        Duty::Notify => "notify()".to_owned(),
        Duty::Review => "review()".to_owned(),
        Duty::App(name, detail) => {
            let mut text = name.to_owned();
            if let Some(detail) = detail {
                detail(&mut |value| text = format!("{name} = {}", json(value)));
            }
            text
        }
    }
}

fn json(value: &dyn Bindable) -> String {
    let mut json = Vec::new();
    match value.write_canonical(&mut json) {
        Ok(()) => String::from_utf8_lossy(&json).into_owned(),
        Err(cause) => format!("(not JSON: {cause})"),
    }
}

fn utc(unix_seconds: i64) -> DateTime {
    date(1970, 1, 1).at(0, 0, 0, 0).saturating_add(SignedDuration::from_secs(unix_seconds))
}
