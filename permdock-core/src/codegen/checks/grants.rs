//! Compile-time checks of grantees, quotas, fields and obligations.

use crate::condition::given::Missing;
use crate::table::rule::{Demand, Duty, Rule};
use crate::table::shape::has_row;
use crate::table::vocabulary::{GivenOf, Relation, Target};
use crate::util::const_fn::{each, require, same_text};

pub const fn relation<T: Target, R: Relation<Resource: Target<Policy = T::Policy>> + Copy>(
    _: R,
) -> Demand {
    Demand::Relation(R::REF)
}

#[track_caller]
pub const fn check_relation<T: Target>(demand: Demand) {
    if let Demand::Relation(relation) = demand {
        require(
            has_row::<T>(),
            "a relation is held on a row, and this permission has none; use it on row actions only",
        );
        require(
            same_text(relation.resource, T::RESOURCE),
            "this relation belongs to another resource; declare one on this permission's own, as in `Viewer = link.Viewer`",
        );
    }
}

/// Names a policy's `Plan`. Every policy has it, so that a wrong plan is a single type error.
pub trait HasPlans {
    type Plan;
}

/// The `Plan` of a vocabulary without any. The compiler prints this name as what it expected.
pub enum APlanDeclaredUnderPlansInDefinePermissions {}

pub const fn plan<T: Target<Policy = V>, V: HasPlans>(plan: V::Plan) -> V::Plan {
    plan
}

/// Bad values enter the table as 0, and are reported by their own check.
pub const fn calls(count: i128) -> u32 {
    if count < 1 || count > u32::MAX as i128 { 0 } else { count as u32 }
}

#[track_caller]
pub const fn check_calls(count: i128) {
    require(
        calls(count) > 0,
        "a quota allows from 1 to 4294967295 calls; to allow none, remove the rule",
    );
}

#[track_caller]
pub const fn check_alert(count: i128, rule: &Rule) {
    if let Some(limit) = rule.limit {
        require(
            limit.count == 0 || 1 <= count && count <= limit.count as i128,
            "`alert_at` is a number of calls, from 1 up to the quota's count",
        );
    }
}

#[track_caller]
pub const fn check_obligation(rule: &Rule, position: usize) {
    let (earlier, rest) = rule.obligations.split_at(position);
    let [duty, ..] = rest else {
        return;
    };
    each!(other in earlier => {
        let same = match (duty, other) {
            (Duty::App(name, _), Duty::App(other, _)) => same_text(name, other),
            pair => matches!(pair, (Duty::Notify, Duty::Notify) | (Duty::Review, Duty::Review)),
        };
        require(!same, "this rule already has this obligation; keep one");
    });
    let Duty::App(name, _) = duty else {
        return;
    };
    let mut well_formed = matches!(name.as_bytes(), [b'a'..=b'z', ..]);
    each!(byte in name.as_bytes() => {
        well_formed &= matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
    });
    require(
        well_formed,
        "an obligation's name starts with a lower-case letter, and has only those, digits, `_` and `-`",
    );
}

/// For values that go into a challenge or are compared with a claim.
#[track_caller]
pub const fn check_word(text: &str) {
    let mut well_formed = !text.is_empty();
    each!(byte in text.as_bytes() => {
        well_formed &= byte.is_ascii_graphic() && *byte != b'"' && *byte != b'\\';
    });
    require(
        well_formed,
        "this must be one word of printable ASCII, without quotes or backslashes; list several in an array",
    );
}

/// Whose fields `.fields([…])` names: the input's if there is one, else the row's.
#[diagnostic::on_unimplemented(
    message = "`{T}` has no row or input whose fields could be named",
    label = "this permission has no fields",
    note = "use `.fields([…])` on a row action, or on an action with an input"
)]
pub trait HasFields<T: Target> {
    type Owner;
    fn owner<'a>(given: &GivenOf<'a, T>) -> Result<&'a Self::Owner, Missing>;
}

macro_rules! has_fields {
    ($shape:ident: $part:ident, $field:ident) => {
        #[diagnostic::do_not_recommend]
        impl<T: Target> HasFields<T> for crate::table::shape::$shape {
            type Owner = T::$part;

            fn owner<'a>(given: &GivenOf<'a, T>) -> Result<&'a T::$part, Missing> {
                given.$field.ok_or(Missing::$part)
            }
        }
    };
}

has_fields!(OnRow: Row, row);
has_fields!(OnRowWithInput: Input, input);
has_fields!(OnCollectionWithInput: Input, input);

pub fn owner<'a, T: Target<Shape: HasFields<T, Owner = O>>, O>(
    given: &GivenOf<'a, T>,
) -> Result<&'a O, Missing> {
    T::Shape::owner(given)
}

#[track_caller]
pub const fn check_fields_of_one<T: Target>() {
    require(
        T::COVERS.is_empty(),
        "`.fields([…])` cannot go on a wildcard, whose actions have different fields; list the actions",
    );
}
