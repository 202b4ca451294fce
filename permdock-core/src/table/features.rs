//! Which kinds of rule a permission has, so that its code pays for no others.

use super::rule::{Demand, Rule};
use super::shape::has_input;
use super::vocabulary::{Permission, Policy, Target, permissions, tables};
use crate::util::const_fn::each;

#[derive(Clone, Copy, Default)]
pub struct Features {
    pub approvals: bool,
    pub quotas: bool,
    pub stored_relations: bool,
    pub time: bool,
    pub fields: bool,
    pub obligations: bool,
    pub glass: bool,
    pub tenant_rules: bool,
}

impl Features {
    pub const fn of(tables: [&[Rule]; 3]) -> Self {
        let mut has = Self {
            approvals: false,
            quotas: false,
            stored_relations: false,
            time: false,
            fields: false,
            obligations: false,
            glass: false,
            tenant_rules: false,
        };
        each!(rules in &tables => {
            each!(rule in rules => {
                has.approvals |= rule.approval.is_some();
                has.quotas |= rule.limit.is_some();
                has.time |= rule.limit.is_some() || rule.validity.is_some();
                has.fields |= rule.fields.is_some();
                has.obligations |= !rule.obligations.is_empty();
                has.glass |= rule.glass.is_some();
                each!(clause in rule.to => {
                    each!(demand in clause.demands => {
                        match demand {
                            Demand::Assurance(terms) => has.time |= terms.max_age.is_some(),
                            Demand::Relation(relation) => has.stored_relations |= relation.needs_source,
                            Demand::Plan(_) | Demand::Holder(_) => {}
                        }
                    });
                });
            });
        });
        has
    }

    pub const fn needs_facts(self) -> bool {
        self.quotas || self.stored_relations || self.tenant_rules
    }
}

pub const fn features<T: Target>() -> Features {
    Features { tenant_rules: T::RULE_FIELDS.is_some(), ..Features::of(tables::<T>()) }
}

/// Whether a grant of `P` can come with more than a yes.
pub const fn has_grant_terms<P: Permission>() -> bool {
    let has = features::<P>();
    has.quotas || has.fields || has.obligations || has.glass || P::ELEVATION.is_some()
}

/// Whether those terms can still refuse a call that the rules allow.
pub(crate) const fn may_object<P: Permission>() -> bool {
    let has = features::<P>();
    has.quotas || has.fields && has_input::<P>() || has.glass || P::ELEVATION.is_some()
}

/// Whether any rule of the policy reads the relation source.
pub const fn reads_relations<V: Policy>() -> bool {
    let mut reads = false;
    each!(resource in V::COVERS => {
        if !resource.graph.relations.is_empty() {
            each!(permission in resource.permissions => {
                reads |= Features::of([permission.rules, resource.rules, &[]]).stored_relations;
            });
        }
    });
    reads
}

/// Whether any permission of the policy takes a tenant's approval rules.
pub const fn reads_approval_rules<V: Policy>() -> bool {
    let mut reads = false;
    each!(resource in V::COVERS => {
        each!(permission in resource.permissions => {
            reads |= permission.rule_fields.is_some();
        });
    });
    reads
}

/// Whether any call of the policy can break the glass or activate a role.
pub fn has_elevated_access<V: Policy>() -> bool {
    V::COVERS.iter().flat_map(|resource| resource.permissions).any(|permission| permission.elevates)
        || permissions::<V>().any(|(_, tables)| Features::of(tables).glass)
}
