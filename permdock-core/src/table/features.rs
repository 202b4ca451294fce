//! Which kinds of rule a permission has, so that its code pays for no others.

use super::rule::{Demand, Rule};
use super::shape::has_input;
use super::vocabulary::{Permission, Policy, Target, tables};
use crate::util::const_fn::each;

/// The kinds of rule that a permission has. It is a constant, so unused steps are compiled out.
#[derive(Clone, Copy, Default)]
pub struct Features {
    /// Some rule asks for approval.
    pub approvals: bool,
    /// Some rule has a quota.
    pub quotas: bool,
    /// Some rule names a relation that must be loaded.
    pub stored_relations: bool,
    /// Some rule depends on the time.
    pub time: bool,
    /// Some rule covers only certain fields.
    pub fields: bool,
    /// Some rule has obligations.
    pub obligations: bool,
    /// Some rule is a `break_glass`.
    pub glass: bool,
    /// Some rule waives an approval.
    pub waivers: bool,
    /// Tenants may add approval rules at run time.
    pub tenant_rules: bool,
}

impl Features {
    /// What the rules of these tables use. They cannot show `tenant_rules`, which is left false.
    pub const fn of(tables: [&[Rule]; 3]) -> Self {
        let mut has = Self {
            approvals: false,
            quotas: false,
            stored_relations: false,
            time: false,
            fields: false,
            obligations: false,
            glass: false,
            waivers: false,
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
                has.waivers |= !rule.waives.is_empty();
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

    /// Whether something must be loaded before deciding.
    pub const fn needs_facts(self) -> bool {
        self.quotas || self.stored_relations || self.tenant_rules
    }
}

/// What the rules of `T` use, wildcards included.
pub const fn features<T: Target>() -> Features {
    Features { tenant_rules: T::RULE_FIELDS.is_some(), ..Features::of(tables::<T>()) }
}

/// Whether a grant of `P` can have a quota, a list of fields or obligations, or elevate the caller.
pub const fn has_grant_terms<P: Permission>() -> bool {
    let has = features::<P>();
    has.quotas || has.fields || has.obligations || has.glass || P::ELEVATION.is_some()
}

/// Whether a grant's terms, such as a used-up quota, can refuse a call that the rules allow.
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
    const {
        let mut has = false;
        each!(resource in V::COVERS => {
            each!(permission in resource.permissions => {
                has |= permission.elevates || Features::of([permission.rules, resource.rules, V::RULES]).glass;
            });
        });
        has
    }
}
