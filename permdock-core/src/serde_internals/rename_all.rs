//! The spellings that serde's `rename_all` gives a field.

/// Whether `name` is the Rust name `field`, as it stands or under some `rename_all`.
#[inline(always)]
pub(crate) fn is_spelling(field: &str, name: &str) -> bool {
    // Most names differ in their first letter, which settles it at compile time.
    let might_be = match (field.as_bytes(), name.as_bytes()) {
        ([own, ..], [other, ..]) => *own == b'_' || own.eq_ignore_ascii_case(other),
        _ => false,
    };
    might_be && (field == name || is_recased(field, name))
}

fn is_recased(field: &str, name: &str) -> bool {
    let separated = |separator: u8, upper: bool| {
        let letters = field.bytes().map(|byte| if byte == b'_' { separator } else { byte });
        letters.map(|byte| if upper { byte.to_ascii_uppercase() } else { byte }).eq(name.bytes())
    };
    let joined = |first_capital: usize| {
        let words = field.split('_').filter(|word| !word.is_empty()).enumerate();
        let letters = words.flat_map(|(position, word)| {
            word.bytes().enumerate().map(move |(at, byte)| match at {
                0 if position >= first_capital => byte.to_ascii_uppercase(),
                _ => byte,
            })
        });
        letters.eq(name.bytes())
    };
    joined(1)
        || joined(0)
        || separated(b'_', true)
        || separated(b'-', false)
        || separated(b'-', true)
}
