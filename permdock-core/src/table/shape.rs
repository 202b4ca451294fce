//! The four shapes of a permission, and what a condition may read in each.

use super::vocabulary::{Shape, Target};
use crate::condition::given::{Given, Missing};

/// What a check of `P` takes: `&row`, `(&row, &input)`, `&input` or `()`.
pub type Args<'a, P> =
    <<P as Target>::Shape as Shape<<P as Target>::Row, <P as Target>::Input>>::Args<'a>;
/// What is loaded for a call of `P`: its row, or `()` if it takes none.
pub type Loaded<P> =
    <<P as Target>::Shape as Shape<<P as Target>::Row, <P as Target>::Input>>::Loaded;

/// The shape of a permission that takes a row.
pub struct OnRow;
/// The shape of a permission that takes a row and an input.
pub struct OnRowWithInput;
/// The shape of a permission that takes neither a row nor an input.
pub struct OnCollection;
/// The shape of a permission that takes an input and no row.
pub struct OnCollectionWithInput;

macro_rules! shape {
    ($shape:ty, $input:ty, row: $has_row:tt, input: $has_input:tt, $args:ty, |$value:pat_param| $split:expr $(, $generic:ident)?) => {
        impl<Row: 'static $(, $generic: 'static)?> Shape<Row, $input> for $shape {
            const HAS_ROW: bool = $has_row;
            const HAS_INPUT: bool = $has_input;
            type Args<'a> = $args;

            #[inline(always)]
            fn split<'a>($value: Self::Args<'a>) -> (Option<&'a Row>, &'a $input) {
                $split
            }

            shape!(@loaded $has_row);
        }
    };
    (@loaded true) => {
        type Loaded = Row;

        #[inline(always)]
        fn row(loaded: &Row) -> Option<&Row> {
            Some(loaded)
        }
    };
    (@loaded false) => {
        type Loaded = ();

        #[inline(always)]
        fn row((): &()) -> Option<&Row> {
            None
        }
    };
}

shape!(OnRow, (), row: true, input: false, &'a Row, |row| (Some(row), &()));
shape!(OnRowWithInput, I, row: true, input: true, (&'a Row, &'a I), |(row, input)| (Some(row), input), I);
shape!(OnCollection, (), row: false, input: false, (), |()| (None, &()));
shape!(OnCollectionWithInput, I, row: false, input: true, &'a I, |input| (None, input), I);

/// Whether a call of `T` takes a row.
pub const fn has_row<T: Target>() -> bool {
    <T::Shape as Shape<T::Row, T::Input>>::HAS_ROW
}

/// Whether a call of `T` takes an input.
pub const fn has_input<T: Target>() -> bool {
    <T::Shape as Shape<T::Row, T::Input>>::HAS_INPUT
}

/// The first parameter of a condition, and the owner of shown fields.
#[diagnostic::on_unimplemented(
    message = "`{T}` has no row or input to read",
    label = "this reads data that the permission does not have",
    note = "a collection action has data only when it declares an input, as in `Create(NewPayout)`",
    note = "a wildcard has a row only when all of its actions take one; list the row actions instead"
)]
pub trait HasData<T: Target> {
    type Data;
    fn data<'a, U>(given: &Given<'a, T::Row, T::Input, U>) -> Result<&'a Self::Data, Missing>;
}

/// The third parameter of a condition, and the owner of `input.x`.
#[diagnostic::on_unimplemented(
    message = "`{T}` is not a row action with an input",
    label = "this reads an input that the permission does not have",
    note = "declare one as in `Update(PayoutChange)`; a collection action's input is the first parameter",
    note = "the request context is a condition's fourth parameter, as in `|_, _, _, context|`"
)]
pub trait HasInput<T: Target> {
    type Input;
    fn input<'a, U>(given: &Given<'a, T::Row, T::Input, U>) -> Result<&'a Self::Input, Missing>;
}

macro_rules! reads {
    ($shape:ty: $reader:ident, $method:ident -> $name:ident = $part:ident, $field:ident) => {
        #[diagnostic::do_not_recommend]
        impl<T: Target> $reader<T> for $shape {
            type $name = T::$part;

            #[inline(always)]
            fn $method<'a, U>(
                given: &Given<'a, T::Row, T::Input, U>,
            ) -> Result<&'a T::$part, Missing> {
                given.$field.ok_or(Missing::$part)
            }
        }
    };
}

reads!(OnRow: HasData, data -> Data = Row, row);
reads!(OnRowWithInput: HasData, data -> Data = Row, row);
reads!(OnCollectionWithInput: HasData, data -> Data = Input, input);
reads!(OnRowWithInput: HasInput, input -> Input = Input, input);
