//! One permission, in both catalogs.

use std::collections::BTreeSet;

use permdock_core::catalog::model::Effect;

use super::table::{Line, Table};
use super::{Hierarchy, Looser};
use crate::review::condition::Parameters;

/// The two sides of one permission, and what holds for both.
pub(super) struct Pair<'a> {
    pub(super) looser: Looser,
    pub(super) strict: &'a Table<'a>,
    pub(super) loose: &'a Table<'a>,
    pub(super) hierarchy: Hierarchy<'a>,
    pub(super) window: u32,
    /// Whether tenants add approvals of their own.
    pub(super) tenant_rules: bool,
    pub(super) global_roles: &'a BTreeSet<&'a String>,
    /// The parameters that a condition can count on in every call that could be granted.
    pub(super) present: Parameters,
}

impl Pair<'_> {
    /// Whether `wide` applies to every call that `narrow` applies to.
    pub(super) fn applies_within(&self, narrow: Line<'_>, wide: Line<'_>) -> bool {
        let (own, other) = (narrow.rule, wide.rule);
        // An allow reaches other tenants' rows only if it is for anyone, or for global roles.
        let crosses = || {
            let roles = &narrow.who.roles;
            !roles.is_empty() && roles.iter().all(|role| self.global_roles.contains(role))
        };
        let reaches = other.effect != Effect::Allow
            || own.effect == Effect::Allow
                && (wide.who.anyone || !wide.who.roles.is_empty() || !crosses());
        let mut present = self.present;
        present[1] |= !narrow.who.anyone;
        reaches
            && self.hierarchy.within(narrow.who, wide.who)
            && other.valid_from_utc <= own.valid_from_utc
            && other
                .valid_until_utc
                .is_none_or(|end| own.valid_until_utc.is_some_and(|own| own <= end))
            && other.break_glass.as_ref().is_none_or(|glass| {
                own.break_glass.as_ref().is_some_and(|own| own.purposes.is_subset(&glass.purposes))
            })
            && match own.effect {
                Effect::Allow => narrow.condition().allows_within(wide.condition(), present),
                _ => narrow.condition().restricts_within(wide.condition(), present),
            }
    }
}
