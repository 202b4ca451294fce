//! What generated code calls, apart from the table's own types.

mod approver_checks;
mod conditions;
mod constants;
mod editor;
mod fields;
mod grant_checks;
mod instants;
mod mark_checks;
mod numbers;
mod ownership;
mod quota_checks;
mod role_enum;
mod rule_checks;
mod term_checks;

pub use self::approver_checks::*;
pub use self::conditions::*;
pub use self::constants::*;
pub use self::editor::*;
pub use self::fields::*;
pub use self::grant_checks::*;
pub use self::instants::*;
pub use self::mark_checks::*;
pub use self::numbers::*;
pub use self::ownership::*;
pub use self::quota_checks::*;
pub use self::role_enum::*;
pub use self::rule_checks::*;
pub use self::term_checks::*;

use crate::each::each;

/// Fails the build with `message`, at the caller's span.
#[track_caller]
#[allow(clippy::panic, reason = "only ever evaluated at compile time")]
pub const fn require(holds: bool, message: &str) {
    if !holds {
        panic!("{}", message);
    }
}

const fn same_text(left: &str, right: &str) -> bool {
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
        if *a != *b {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}

const fn same_optional_text(left: Option<&str>, right: Option<&str>) -> bool {
    match (left, right) {
        (Some(left), Some(right)) => same_text(left, right),
        (left, right) => left.is_none() && right.is_none(),
    }
}
