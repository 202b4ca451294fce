//! Loops, assertions and text comparisons that work in a `const fn`.

/// A `for` loop over a slice.
macro_rules! each {
    ($item:ident in $slice:expr => $body:block) => {{
        let mut rest: &[_] = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body
        }
    }};
}

pub(crate) use each;

/// Fails the build with `message`, at the caller's span.
#[track_caller]
#[allow(clippy::panic, reason = "only ever evaluated at compile time")]
pub(crate) const fn require(holds: bool, message: &str) {
    if !holds {
        panic!("{}", message);
    }
}

pub(crate) const fn same_text(left: &str, right: &str) -> bool {
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
        if *a != *b {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}

pub(crate) const fn same_optional_text(left: Option<&str>, right: Option<&str>) -> bool {
    match (left, right) {
        (Some(left), Some(right)) => same_text(left, right),
        (left, right) => left.is_none() && right.is_none(),
    }
}
