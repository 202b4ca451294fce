//! Three of the OpenFGA sample stores, as policies.
//!
//! The models, tuples and expected results come from <https://github.com/openfga/sample-stores>
//! at commit `c310a118`, copyright 2022 Okta, Inc., under the Apache License 2.0. Each store is
//! read from `openfga/<name>/store.json`, which is its `store.fga.yaml` converted to JSON.
//!
//! A relation that a store checks is an action of the same name here. The stores' `list_objects`
//! and `list_users` assertions are not run.

mod expenses;
mod github;
mod multitenant_rbac;

use std::collections::BTreeMap;

use permdock_approvals::PermDock;
use permdock_approvals::relations::{Holder, MemoryRelations};
use permdock_core::{Check, Policy, Reason, Subject};
use serde::Deserialize;

/// Any user or object. All that is known of it is in the tuples.
struct Entity {
    id: String,
}

#[derive(Deserialize)]
struct Store {
    tuples: Vec<Tuple>,
    tests: Vec<Test>,
}

#[derive(Deserialize)]
struct Tuple {
    user: String,
    relation: String,
    object: String,
}

#[derive(Deserialize)]
struct Test {
    #[serde(default)]
    check: Vec<Expectation>,
}

#[derive(Deserialize)]
struct Expectation {
    user: String,
    object: String,
    assertions: BTreeMap<String, bool>,
}

fn type_of(object: &str) -> &str {
    object.split_once(':').expect("an object is `type:id`").0
}

/// Ids keep their type as a prefix, so that a user is never mistaken for a team of the same name.
fn holder(user: &str) -> Holder {
    match user.split_once('#') {
        Some((group, relation)) => Holder::group(type_of(group), group, relation),
        None if user.ends_with(":*") => Holder::Everyone,
        None => Holder::id(user),
    }
}

/// Runs every `check` assertion of a store, and returns how many there were.
async fn run<V: Policy<Principal = Entity>>(name: &str) -> usize {
    let store: Store = crate::data::read("openfga", &format!("{name}/store.json"));
    let relations = MemoryRelations::new();
    for Tuple { user, relation, object } in &store.tuples {
        relations.insert(type_of(object), object, relation, holder(user));
    }
    let permdock = PermDock::<V>::builder().relations(relations).build().unwrap();

    let mut count = 0;
    for Expectation { user, object, assertions } in store.tests.iter().flat_map(|test| &test.check)
    {
        let (subject, row) =
            (Subject::new(Entity { id: user.clone() }), Entity { id: object.clone() });
        for (relation, &expected) in assertions {
            let key = format!("{}.{relation}", type_of(object));
            let checks = [Check::by_key(&key, &row)];
            let reports =
                permdock.simulate(&subject, &checks, std::time::UNIX_EPOCH).await.unwrap();
            let report = &reports[0];
            assert_eq!(report.is_granted(), expected, "{user} on {object}: {report}");
            // A mistyped key or a failed search would pass for a `false` too.
            assert!(report.to_string().starts_with(&key), "{report}");
            let failures = [Reason::RelationDepth, Reason::RelationUnavailable, Reason::Validation];
            let failed = report.denials().iter().any(|denial| failures.contains(&denial.reason));
            assert!(!failed, "{user} on {object}: {report}");
            count += 1;
        }
    }
    count
}
