//! Assertions that print the trace when they fail.

use crate::decision::{Decision, Explained};
use crate::outcome::denial::{Denial, Detail, Reason};
use crate::table::vocabulary::Permission;

/// With the feature `testing`. Each panics with the decision and what became of every rule.
impl<P: Permission> Explained<'_, P> {
    /// Asserts that the call is granted outright.
    #[track_caller]
    pub fn assert_granted(&self) {
        self.expect(matches!(self.decision, Decision::Granted(_)), "granted");
    }

    /// Asserts that the call needs approval.
    #[track_caller]
    pub fn assert_needs_approval(&self) {
        self.expect(matches!(self.decision, Decision::ApprovalRequired(_)), "held for approval");
    }

    /// Asserts that the call is denied, with `reason` among the reasons.
    #[track_caller]
    pub fn assert_denied(&self, reason: Reason) {
        let holds = self.has_denial(|denial| denial.reason == reason);
        self.expect(holds, &format!("denied for Reason::{reason:?}"));
    }

    /// Asserts that the deny `.named(name)` matches the call. One that merely panicked does not.
    #[track_caller]
    pub fn assert_denied_by(&self, name: &str) {
        let holds = self.has_denial(|denial| {
            denial.reason == Reason::Deny
                && matches!(denial.detail, Some(Detail::Rule { name: found }) if found == name)
        });
        self.expect(holds, &format!("denied by '{name}'"));
    }

    fn has_denial(&self, wanted: impl Fn(&Denial) -> bool) -> bool {
        self.decision.report().denials().iter().any(wanted)
    }

    #[track_caller]
    fn expect(&self, holds: bool, expected: &str) {
        // Printing runs the conditions again, and one that panics within a panic would abort.
        let found = if holds { String::new() } else { self.to_string() };
        assert!(holds, "expected the call to be {expected}, but {found}");
    }
}
