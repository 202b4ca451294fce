//! Compile-time checks of approvers, and what their generated code calls.

use super::rules::{RuleKind, reaches};
use crate::codegen::fields::{Field, Name};
use crate::table::features::features;
use crate::table::rule::{ApprovalStage, Clause, Demand, Ids, RelationRef, Rule, User};
use crate::table::shape::has_row;
use crate::table::vocabulary::{Permission, Policy, Relation, Target};
use crate::util::const_fn::{each, require, same_optional_text, same_text};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a single permission of this vocabulary",
    label = "`holder` takes one action, such as `payout::Approve`",
    note = "a role needs no `holder`: write `by(Role::Finance)`"
)]
pub trait OnePermissionOf<V> {
    type Permission: Permission;
}

#[diagnostic::do_not_recommend]
impl<P: Permission<Policy = V>, V> OnePermissionOf<V> for P {
    type Permission = P;
}

/// Builds the demand for `holder(…)`. The table passes `check: false`, because checking reads `P`'s
/// rules, which may be that very table; a separate assertion passes `true`. Sharing one function
/// makes a wrong argument one error.
#[track_caller]
pub const fn holder<T: Target, P: OnePermissionOf<T::Policy> + Copy>(_: P, check: bool) -> Demand {
    if check {
        require(
            reaches::<P::Permission>(RuleKind::Allow),
            "nothing allows this permission, so nobody could sign; add an `allow` for it",
        );
        require(
            !features::<P::Permission>().needs_facts(),
            "this permission has a quota, a stored relation or a tenant's approval rules, which are not read for an approver; name one that roles alone grant",
        );
    }
    Demand::Holder(P::Permission::KEY)
}

pub const fn relation_through<
    T: Target,
    R: Relation<Resource: Target<Policy = T::Policy>> + Copy,
>(
    _: R,
    through: &'static [&'static str],
) -> Demand {
    Demand::Relation(RelationRef { through, ..R::REF })
}

#[track_caller]
pub const fn check_relation_approver<T: Target>(demand: Demand) {
    let Demand::Relation(relation) = demand else {
        return;
    };
    require(
        has_row::<T>(),
        "a relation is held on a row, and this permission has none; use it on row actions only",
    );
    if let Ok(resource) = follow::<T>(relation.through) {
        require(
            same_text(relation.resource, resource),
            "this relation is not on the permission's row, or where its links end; name the way there with `.through([link])`",
        );
    }
}

#[track_caller]
pub const fn check_through<T: Target>(demand: Demand, position: usize) {
    if let Demand::Relation(relation) = demand
        && let Err(unknown) = follow::<T>(relation.through)
    {
        require(
            unknown != position || !has_row::<T>(),
            "this is not a link of the resource that the path has reached; check the name, or declare it under that resource's `links`",
        );
    }
}

/// The resource where the links end, or the position of the first that does not exist.
const fn follow<T: Target>(links: &[&str]) -> Result<&'static str, usize> {
    let (mut resource, mut position) = (T::RESOURCE, 0);
    each!(link in links => {
        let Some(target) = far_end::<T::Policy>(resource, link) else {
            return Err(position);
        };
        (resource, position) = (target, position + 1);
    });
    Ok(resource)
}

const fn far_end<V: Policy>(from: &str, link: &str) -> Option<&'static str> {
    each!(resource in V::COVERS => {
        each!(known in resource.graph.links => {
            if same_text(resource.name, from) && same_text(known.name, link) {
                return Some(known.target);
            }
        });
    });
    None
}

/// A stage that cannot be met alone is reported at its quorum.
#[track_caller]
pub const fn check_stages(rule: &Rule) {
    let Some(approval) = rule.approval else {
        return;
    };
    each!(stage in approval.stages => {
        if !can_be_met(std::slice::from_ref(stage)) {
            return;
        }
    });
    // Pairs are checked too: a third stage with many users could hide that two stages compete for
    // the same few.
    let (mut enough, mut rest) = (can_be_met(approval.stages), approval.stages);
    while let [stage, later @ ..] = rest {
        each!(other in later => {
            enough &= can_be_met(&[ApprovalStage { ..*stage }, ApprovalStage { ..*other }]);
        });
        rest = later;
    }
    require(
        enough,
        "one person never completes two stages, and these name too few users for all of them; name more",
    );
}

/// Whether the stages that only named users may sign name enough different ones.
pub(super) const fn can_be_met(stages: &[ApprovalStage]) -> bool {
    let mut needed = 0;
    each!(stage in stages => {
        if is_closed(stage) {
            needed += stage.quorum as usize;
        }
    });
    let (mut people, mut position) = (0, 0);
    while let Some(clause) = closed_clause(stages, position) {
        if let [user, ..] = clause.users
            && names_only(clause, user)
        {
            let mut first = 0;
            while !matches!(closed_clause(stages, first), Some(earlier) if names_only(earlier, user))
            {
                first += 1;
            }
            people += (first == position) as usize;
        }
        position += 1;
    }
    needed <= people
}

/// The clause at this position among a stage's approvers and stand-ins, or the position left over.
const fn clause_at(stage: &ApprovalStage, mut position: usize) -> Result<&Clause, usize> {
    if position < stage.by.len() {
        return Ok(&stage.by[position]);
    }
    position -= stage.by.len();
    each!(escalation in stage.escalations => {
        if position < escalation.1.len() {
            return Ok(&escalation.1[position]);
        }
        position -= escalation.1.len();
    });
    Err(position)
}

const fn is_closed(stage: &ApprovalStage) -> bool {
    let mut position = 0;
    while let Ok(clause) = clause_at(stage, position) {
        if clause.users.is_empty() {
            return false;
        }
        position += 1;
    }
    true
}

const fn closed_clause(stages: &[ApprovalStage], mut position: usize) -> Option<&Clause> {
    each!(stage in stages => {
        if is_closed(stage) {
            match clause_at(stage, position) {
                Ok(clause) => return Some(clause),
                Err(rest) => position = rest,
            }
        }
    });
    None
}

const fn names_only(clause: &Clause, user: &User) -> bool {
    each!(other in clause.users => {
        if !same_text(other.id, user.id) || !same_optional_text(other.issuer, user.issuer) {
            return false;
        }
    });
    true
}

// `.except(…)` reads one id, an `Option` of one, or a `Vec` of them.

impl<'a, T> Field<'a, Option<T>> {
    pub fn each_id(self) -> std::option::Iter<'a, T> {
        self.0.iter()
    }
}

// A trait, not a second inherent method: with two of those, a misspelt field would also give an
// ambiguity error.
pub trait ManyIds<'a, T> {
    fn each_id(self) -> std::slice::Iter<'a, T>;
}

impl<'a, T> ManyIds<'a, T> for Field<'a, Vec<T>> {
    fn each_id(self) -> std::slice::Iter<'a, T> {
        self.0.iter()
    }
}

pub trait OneId<'a, T> {
    fn each_id(&self) -> std::iter::Once<&'a T>;
}

impl<'a, T> OneId<'a, T> for Field<'a, T> {
    fn each_id(&self) -> std::iter::Once<&'a T> {
        std::iter::once(self.0)
    }
}

pub fn except<'a, T: Name + 'a>(out: Ids<'_>, ids: impl Iterator<Item = &'a T>) {
    ids.for_each(|id| out(id.name()));
}
