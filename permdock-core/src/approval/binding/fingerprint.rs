//! The parts of a rule that a token binds: its grantee, condition and approval terms. It writes
//! names and values, never positions, so that changing other rules voids no approval.

use super::frames::Frames;
use crate::table::roles::RoleInfo;
use crate::table::rule::{Clause, Demand, Rule, Validity, Values};
use crate::table::vocabulary::role_name;

pub(super) fn write(
    out: &mut Frames,
    roles: &[RoleInfo],
    rule: &Rule,
    constants: Option<fn(Values<'_>)>,
) {
    clauses(out, roles, rule.to);
    out.optional(rule.condition);
    if let Some(constants) = constants {
        constants(&mut |value| out.value(value));
    }
    out.optional(None);
    if let Some(Validity { from, until }) = rule.validity {
        out.bytes.push(b'v');
        out.value(&(from, until));
    }
    if let Some(glass) = rule.glass {
        out.bytes.push(b'g');
        out.value(&(glass.lifts, glass.purposes));
    }
    let Some(approval) = rule.approval else {
        return;
    };
    out.number(approval.stages.len());
    for stage in approval.stages {
        clauses(out, roles, stage.by);
        out.number(stage.quorum.into());
        for &(after, to) in stage.escalations {
            out.number(after as usize);
            clauses(out, roles, to);
        }
        // Zero ends the list of escalations, since no duration is zero.
        out.number(0);
    }
    out.number(approval.ttl.unwrap_or_default() as usize);
    out.number(approval.use_within.unwrap_or_default() as usize);
    out.field([approval.distinct, approval.stale_on_change, approval.sequential].map(u8::from));
    out.optional(approval.except);
}

fn clauses(out: &mut Frames, roles: &[RoleInfo], clauses: &[Clause]) {
    out.number(clauses.len());
    for clause in clauses {
        // Each requirement has a tag and the clause ends in `;`, so adding a new kind of
        // requirement does not change the tokens of clauses without it.
        let mut tagged = |tag: u8, text: Option<&str>| {
            out.bytes.push(tag);
            out.optional(text);
        };
        if clause.anyone {
            tagged(b'*', None);
        }
        for &role in clause.roles {
            tagged(b'r', Some(role_name(roles, role)));
        }
        for user in clause.users {
            tagged(b'u', Some(user.id));
            tagged(b'i', user.issuer);
        }
        for demand in clause.demands {
            out.bytes.push(b'd');
            match *demand {
                Demand::Holder(key) => out.value(&("holder", key)),
                Demand::Plan(plan) => out.value(&("plan", role_name(roles, plan))),
                Demand::Assurance(terms) => {
                    out.value(&("assurance", terms.acr, terms.amr, terms.max_age))
                }
                Demand::Relation(relation) => {
                    out.value(&("relation", relation.resource, relation.name, relation.through))
                }
            }
        }
        out.bytes.push(b';');
    }
}
