//! What a permission's rules need of the code that uses it, as types that a bound can refuse.

use super::features::features;
use super::shape::{Loaded, has_input};
use super::vocabulary::Target;
use crate::outcome::fields::Fields;
use crate::outcome::fields::redacted::Redacted;

const FACTS: u8 = 1;
const REDACTION: u8 = 2;

/// Says as a type whether a permission needs facts loaded, and whether its row must be redacted.
/// The two flags share one constant, because `cargo check` evaluates it for every permission.
pub struct Needs<const FLAGS: u8>;

/// The flags of [`Needs`] for `T`.
pub const fn needs<T: Target>() -> u8 {
    let has = features::<T>();
    let facts = if has.needs_facts() { FACTS } else { 0 };
    facts | if has.fields && !has_input::<T>() { REDACTION } else { 0 }
}

/// A permission that can be decided without loading anything: it has no quota, no tenant's
/// approval rules, and no relation beyond the row's own fields.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has a quota, a stored relation or a tenant's approval rules, so its facts must be loaded first",
    label = "this cannot be decided from the subject and the row alone",
    note = "write `permdock.inform(&subject, &[Check::new(permission, args)]).await?`, and check on what that returns"
)]
pub trait NeedsNoFacts {}

#[diagnostic::do_not_recommend]
impl<P: Target<Needs: WithoutFacts>> NeedsNoFacts for P {}

pub trait WithoutFacts {}

impl WithoutFacts for Needs<0> {}
impl WithoutFacts for Needs<REDACTION> {}

/// A permission none of whose rules restricts the row's fields.
#[diagnostic::on_unimplemented(
    message = "`{Self}` may cover only some of the row's fields, and this takes all of them",
    label = "a rule of this permission has `.fields([…])`",
    note = "write `into_redacted()` for the fields that this caller may see",
    note = "for the whole row, write `into_unredacted_row()` or `into_unredacted_parts()`"
)]
pub trait CoversWholeRow {}

#[diagnostic::do_not_recommend]
impl<P: Target<Needs: WithoutRedaction>> CoversWholeRow for P {}

pub trait WithoutRedaction {}

impl WithoutRedaction for Needs<0> {}
impl WithoutRedaction for Needs<FACTS> {}

/// What a permit of `P` dereferences to: the row, or a [`Redacted`] one.
pub type HeldRow<P> = <<P as Target>::Needs as Holding>::Held<Loaded<P>>;

/// How a permit holds its row.
pub trait Holding {
    /// The row itself, or a [`Redacted`] one if some rule restricts its fields.
    type Held<Row>;

    /// Wraps the row. `fields` is called only if the row is to be redacted.
    fn hold<Row>(row: Row, fields: impl FnOnce() -> Fields) -> Self::Held<Row>;
    /// Gives back the whole row.
    fn release<Row>(held: Self::Held<Row>) -> Row;
}

macro_rules! holding {
    ($($flags:expr),* => $held:ty, |$row:ident, $fields:pat_param| $hold:expr, |$own:ident| $release:expr) => {$(
        impl Holding for Needs<{ $flags }> {
            type Held<Row> = $held;

            #[inline(always)]
            fn hold<Row>($row: Row, $fields: impl FnOnce() -> Fields) -> $held {
                $hold
            }

            #[inline(always)]
            fn release<Row>($own: $held) -> Row {
                $release
            }
        }
    )*};
}

holding!(0, FACTS => Row, |row, _| row, |row| row);
holding!(REDACTION, REDACTION | FACTS => Redacted<Row>, |row, fields| Redacted::new(row, fields()), |held| held.unredacted);
