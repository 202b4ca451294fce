//! Compares values by what they print, so that a check need not allocate.

use std::fmt::{self, Display, Write};
use std::io::{Cursor, Write as _};

/// `value.to_string() == text`, without allocating.
pub(crate) fn spells(value: &dyn Display, text: &str) -> bool {
    struct Rest<'a>(&'a str);

    impl Write for Rest<'_> {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0 = self.0.strip_prefix(piece).ok_or(fmt::Error)?;
            Ok(())
        }
    }

    let mut rest = Rest(text);
    write!(rest, "{value}").is_ok() && rest.0.is_empty()
}

/// `one.to_string() == other.to_string()`. It allocates only for a text far longer than any id.
pub(crate) fn same_text(one: &dyn Display, other: &dyn Display) -> bool {
    let mut buffer = Cursor::new([0; 128]);
    if write!(buffer, "{one}").is_err() {
        return spells(other, &one.to_string());
    }
    let written =
        usize::try_from(buffer.position()).ok().and_then(|end| buffer.get_ref().get(..end));
    written.and_then(|text| str::from_utf8(text).ok()).is_some_and(|text| spells(other, text))
}
