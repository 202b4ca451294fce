//! Whether everyone who fits one grantee fits another.

use std::collections::{BTreeMap, BTreeSet};

use permdock_core::catalog::Catalog;
use permdock_core::catalog::model::{Names, Role, SignIn, Who};

/// The roles and plans of one catalog.
#[derive(Clone, Copy)]
pub(in crate::review) struct Hierarchy<'a> {
    roles: &'a BTreeMap<String, Role>,
    plans: &'a BTreeMap<String, Role>,
}

impl<'a> Hierarchy<'a> {
    pub(in crate::review) fn of(catalog: &'a Catalog) -> Self {
        Self { roles: &catalog.roles, plans: &catalog.plans }
    }

    pub(in crate::review) fn within(self, narrow: &Who, wide: &Who) -> bool {
        let Who { anyone, authenticated: _, roles, plans, relations, holders, users, assurance } =
            wide;
        (*anyone || !narrow.anyone && holds(self.roles, &narrow.roles, roles))
            && holds(self.plans, &narrow.plans, plans)
            && relations.is_subset(&narrow.relations)
            && holders.is_subset(&narrow.holders)
            && users.is_subset(&narrow.users)
            && assurance.iter().all(|wanted| narrow.assurance.iter().any(|own| meets(own, wanted)))
    }

    pub(super) fn all_within(self, narrow: &[Who], wide: &[Who]) -> bool {
        narrow
            .iter()
            .all(|one| wide.contains(one) || wide.iter().any(|other| self.within(one, other)))
    }

    /// The roles that can be held in every tenant at once.
    pub(super) fn global_roles(self) -> BTreeSet<&'a String> {
        let global = self.roles.iter().filter(|(_, role)| role.global);
        global.flat_map(|(name, role)| role.inherits.iter().chain([name])).collect()
    }
}

fn holds(declared: &BTreeMap<String, Role>, held: &Names, wanted: &Names) -> bool {
    let confers =
        |own, wanted| declared.get(own).is_some_and(|role| role.inherits.contains(wanted));
    wanted.iter().all(|wanted| held.contains(wanted) || held.iter().any(|own| confers(own, wanted)))
}

fn meets(own: &SignIn, SignIn { acr, amr, max_age_seconds }: &SignIn) -> bool {
    (acr.is_empty() || !own.acr.is_empty() && own.acr.is_subset(acr))
        && amr.is_subset(&own.amr)
        && max_age_seconds.is_none_or(|most| own.max_age_seconds.is_some_and(|age| age <= most))
}
