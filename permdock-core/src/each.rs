//! `for`, which a `const fn` cannot use.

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
