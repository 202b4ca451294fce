use permdock_core::catalog::Catalog;
use serde_json::Value;

use crate::review::support::{lines, run};

pub fn findings(catalog: &Catalog) -> Vec<String> {
    let run = run("doctor --format json", &[catalog.to_json().as_bytes()]);
    assert_eq!(run.code, 0, "{}", run.err);
    lines(&serde_json::from_str::<Value>(&run.out).unwrap()["findings"])
}

#[test]
fn approvals_that_check_little() {
    assert_eq!(
        findings(
            &catalog! { allow(bill::Pay).to(Role::Clerk).approval(by(Role::Cfo).distinct(false)); }
        ),
        [
            "self-approval bill.pay: asking 1 approval from `cfo` for `clerk` has `.distinct(false)`",
            "nothing-shown bill.pay: asking 1 approval from `cfo` for `clerk` has no `.show([…])`",
        ]
    );
    let sound = catalog! { allow(bill::Pay).to(Role::Clerk).approval(human().show([amount])); };
    assert!(findings(&sound).is_empty());
}

#[test]
fn permissions_that_nobody_holds() {
    assert_eq!(findings(&catalog! {}), ["unheld bill.pay: no rule allows it"]);
    let denied = catalog! {
        allow(All).to(Role::Clerk);
        deny(bill::Pay).to(Role::Viewer);
    };
    assert_eq!(
        findings(&denied),
        ["unheld bill.pay: everyone whom it is allowed to is always denied it"]
    );
}

#[test]
fn code_that_the_catalog_does_not_hold() {
    let catalog = catalog! {
        allow(bill::Pay).to(Role::Clerk).when(|bill, _| {
            bill.is_odd() && bill.note.is_empty() && bill.amount < i64::MAX && matches!(bill.id, u64::MIN)
        });
    };
    assert_eq!(
        findings(&catalog),
        ["outside-code bill.pay: a rule for `clerk` uses `MIN`, `is_odd`"]
    );
    let text = catalog.to_json();
    assert!(run("diff", &[text.as_bytes(), text.as_bytes()]).out.contains("used by 1 rule,"));
}
