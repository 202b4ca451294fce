//! Takes a count from a literal or a const.

#[diagnostic::on_unimplemented(
    message = "expected a whole number, found `{Self}`",
    label = "write a number such as `2`, or a const of an integer type"
)]
pub trait Count {
    type Checked;
}

macro_rules! counts {
    ($($integer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Count for $integer {
            type Checked = Self;
        }
    )*};
}

counts!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, usize);

/// A wrong type has no `Checked`, so the cast that follows adds no second error.
pub const fn count<T: Count<Checked = T>>(number: T) -> T::Checked {
    number
}
