use std::panic::{AssertUnwindSafe, catch_unwind};

use permdock_core::Reason;

use crate::test_support::policy::{LOCKED, OPEN, Role, doc, person};

fn failure(assertion: impl FnOnce()) -> String {
    *catch_unwind(AssertUnwindSafe(assertion)).unwrap_err().downcast().unwrap()
}

#[test]
fn each_assertion_passes_on_its_own_outcome_only() {
    let ann = person("ann", Role::Writer);
    let (granted, denied) = (ann.explain(doc::Edit, &OPEN), ann.explain(doc::Edit, &LOCKED));
    let held = ann.explain(doc::Publish, &OPEN);
    granted.assert_granted();
    held.assert_needs_approval();
    denied.assert_denied(Reason::Deny);
    denied.assert_denied_by("locked");

    assert!(
        failure(|| held.assert_granted()).contains("be granted, but doc.publish needs approval")
    );
    assert!(failure(|| granted.assert_needs_approval()).contains("but doc.edit is granted"));
    assert!(failure(|| held.assert_denied(Reason::Approval)).contains("Reason::Approval"));
    assert!(failure(|| denied.assert_denied(Reason::NoGrant)).contains("Reason::NoGrant"));
    assert!(failure(|| denied.assert_denied_by("frozen")).contains("denied by 'frozen'"));
}

#[test]
fn a_failure_prints_each_rule() {
    let ann = person("ann", Role::Writer);
    let message = failure(|| ann.explain(doc::Edit, &LOCKED).assert_granted());
    assert!(message.contains("4 rules evaluated"), "{message}");
    let rule = "deny 'locked' at permdock-approvals/tests/handle/test_support/policy.rs:";
    assert!(message.contains(rule), "{message}");
    assert!(message.contains("when |doc, _| doc.locked"), "{message}");
}

#[test]
fn a_deny_that_panicked_has_not_matched() {
    let ann = person("ann", Role::Writer);
    let message = failure(|| ann.explain(doc::Inspect, &OPEN).assert_denied_by("shaky"));
    assert!(message.contains("condition panicked"), "{message}");
}
