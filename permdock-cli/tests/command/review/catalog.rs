use std::process::Command;
use std::{env, fs};

use permdock_approvals::catalog::{Catalog, assert_current};

use crate::review::support::{diff_json, json, run};

const FORMAT_1: &str = include_str!("../../fixtures/catalog-v1.json");

/// A policy that uses every member of the format.
mod everything {
    use permdock_core::prelude::*;

    use crate::review::support::{Bill, User};

    const LIMIT: i64 = 100;

    define_permissions! {
        principal: User { id: id, tenant: org, roles: roles, global_roles: staff, plans: plans },
        roles: [
            /// Reads bills.
            Viewer,
            Clerk: Viewer,
            Owner: Clerk,
        ],
        global_roles: [Support],
        plans: [Free, Pro: Free],
        approval_window: "1d",
        folder: Bill { id: id, tenant: org, actions: [Open], relations: [Keeper] },
        /// What is owed.
        #[hidden]
        bill: Bill {
            id: id,
            tenant: org,
            team: payee,
            version: amount,
            links: [home: folder = row.payee],
            relations: [Author = row.author, Reader = stored | Author | home.Keeper],
            actions: [
                /// Shows one.
                #[read_only]
                #[assignable(Viewer)]
                Read,
                #[tenant_rules(amount)]
                Pay,
            ],
            collection: [Audit, Create(Bill { tenant: org })],
        },
        access { collection: [#[support(Viewer, "2h")] Visit] },
    }

    #[policy]
    fn rules() {
        deny(All).when(|_, user| user.id == 0);
        allow(folder::All)
            .to(all_of([plan(Plan::Pro), assurance(acr("gold").amr("mfa").max_age("5m"))]));
        allow(bill::Read).to(any_of([Role::Viewer, relation(bill::Reader)])).fields([id, amount]);
        deny(bill::Read).when(|bill, _| bill.locked).named("locked");
        break_glass(bill::Read)
            .to(Role::Owner)
            .purposes(["audit"])
            .lifts(["locked"])
            .obligations([notify(), review(), ("retain", 30)]);
        allow(bill::Audit)
            .to(Role::Owner)
            .valid_from("2030-01-01T00:00:00Z")
            .valid_until("2031-01-01T00:00:00Z");
        allow(bill::Create)
            .to(authenticated())
            .limit(quota(10, "1h").soft().alert_at(8).per_tenant());
        allow(bill::Pay).to(Role::Clerk);
        allow(bill::Pay).to(Role::Owner).waives("large");
        ask(bill::Pay).when(|bill, _| bill.amount > LIMIT).named("large").approval(
            sequential([
                by(relation(folder::Keeper).through([home])).quorum(2),
                by(holder(bill::Audit)).escalate("10m", user("ann").issuer("sso")),
            ])
            .ttl("2h")
            .use_within("5m")
            .except(|bill| bill.author)
            .stale_on(ResourceChange)
            .show([amount]),
        );
        allow(access::Visit).to(Role::Support);
        ask(access::Visit).approval(by(Role::Owner));
    }
}

#[test]
fn the_first_format_keeps_opening_and_keeps_its_meaning() {
    let compiled = Catalog::of::<everything::All>();
    assert_eq!(Catalog::from_json(FORMAT_1.as_bytes()).unwrap(), compiled);
    assert!(diff_json(FORMAT_1, &compiled.to_json()).is_empty());
    assert_eq!(run("doctor", &[FORMAT_1.as_bytes()]).out, "0 findings.\n");
}

/// So a member that is added to the format cannot be left out of the comparison.
#[test]
fn no_edit_of_a_value_goes_unreported() {
    use serde_json::Value;

    fn leaves(value: &Value, pointer: String, found: &mut Vec<(String, Value)>) {
        match value {
            Value::Object(members) => {
                members.iter().for_each(|(key, one)| leaves(one, format!("{pointer}/{key}"), found))
            }
            Value::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(at, one)| leaves(one, format!("{pointer}/{at}"), found)),
            Value::Bool(value) => found.push((pointer, (!value).into())),
            Value::Number(number) => found.push((pointer, (number.as_u64().unwrap() + 1).into())),
            Value::String(text) => found.push((
                pointer,
                text.replacen("-01", "-02", 1).replace(|_| !text.contains("T00"), "x").into(),
            )),
            Value::Null => {}
        }
    }
    let (original, mut edits) = (json(&Catalog::of::<everything::All>()), Vec::new());
    leaves(&original, String::new(), &mut edits);
    assert!(edits.len() > 100);
    let is_free = |pointer: &str| {
        !["/effect", "/permdockCatalog", "/authenticated"].iter().any(|end| pointer.ends_with(end))
    };
    for (pointer, value) in edits.into_iter().filter(|(pointer, _)| is_free(pointer)) {
        let mut edited = original.clone();
        *edited.pointer_mut(&pointer).unwrap() = value;
        let [old, new] = [&original, &edited].map(Value::to_string);
        let changes = [diff_json(&old, &new), diff_json(&new, &old)].concat();
        let matters = changes.iter().any(|line| crate::review::support::is_widening(line));
        assert_eq!(matters, !pointer.ends_with("/description"), "{pointer}: {changes:#?}");
    }
}

#[test]
#[rustfmt::skip]
fn layout_and_order_change_nothing() {
    let one = catalog! {
        allow(bill::Pay).to(any_of([Role::Clerk, Role::Cfo])).when(|bill, _| bill.amount>=1&&!bill.locked);
        allow(bill::Pay).to(Role::Finance).approval(all([by(Role::Cfo), by(Role::Clerk)]).show([id, note]));
    };
    let other = catalog! {
        allow(bill::Pay).approval(all([by(Role::Clerk), by(Role::Cfo)]).show([note, id])).to(Role::Finance);

        allow(bill::Pay).to(any_of([Role::Cfo, Role::Clerk])).when(|bill, _| {
            // A comment.
            bill.amount >= 1
                && !bill.locked
        });
    };
    assert_eq!(one.to_json(), other.to_json());
}

#[test]
fn conditions_read_as_rust() {
    macro_rules! reads {
        ($text:expr, $($condition:tt)*) => {
            let catalog = json(&catalog! { allow(bill::Pay).to(Role::Clerk).when($($condition)*); });
            assert_eq!(catalog["resources"]["bill"]["permissions"]["bill.pay"]["rules"][0]["when"], $text);
        };
    }
    reads!("|b, _| !b.locked && b.amount - 1 >= -2 * (b.id as i64)", |b, _| !b.locked
        && b.amount - 1 >= -2 * (b.id as i64));
    reads!("|b, u| u.roles.iter().any(|r| *r != b.note) || matches!(b.id, 1 | 3..=5)", |b, u| u
        .roles
        .iter()
        .any(|r| *r != b.note)
        || matches!(b.id, 1 | 3..=5));
    reads!(r##"|b, _| ["a . \" b", r#"c " , d"#].contains(&b.note.trim_matches(' '))"##, |b, _| [
        "a . \" b",
        r#"c " , d"#
    ]
    .contains(&b.note.trim_matches(' ')));
    reads!("|b, _| b.note.parse::<u8>().is_ok()", |b, _| b.note.parse::<u8>().is_ok());
}

/// The half of the next test that runs in a process of its own, with the variable set or not.
#[test]
fn an_app_s_test() {
    let committed = "tests/fixtures/catalog-v1.json";
    assert_current::<everything::All>(env::var("CATALOG").as_deref().unwrap_or(committed), &[]);
}

#[test]
fn one_test_keeps_the_file_current() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("catalog.json");
    let test = |update: &str| {
        let mut command = Command::new(env::current_exe().unwrap());
        command.arg("an_app_s_test").env("CATALOG", &file).env("PERMDOCK_UPDATE_CATALOG", update);
        let output = command.output().unwrap();
        (!output.status.success())
            .then(|| String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let missing = test("").unwrap();
    assert!(missing.contains("no catalog yet") && missing.contains("PERMDOCK_UPDATE_CATALOG=1"));
    assert_eq!((test("1"), test("")), (None, None));

    let written = fs::read_to_string(&file).unwrap();
    fs::write(&file, format!("\u{feff}{}", written.replace('\n', "\r\n"))).unwrap();
    assert_eq!(test(""), None);

    fs::write(&file, written.replace(": 86400", ": 60")).unwrap();
    let stale = test("0").unwrap();
    assert!(
        stale.contains("\n-  \"approvalWindowSeconds\": 60,\n+  \"approvalWindowSeconds\": 86400,"),
        "{stale}"
    );
    assert_eq!(test("1"), None);
    assert_eq!(fs::read_to_string(&file).unwrap(), written);
}
