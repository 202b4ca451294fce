//! The macros in awkward company. That this crate compiles, and passes clippy, is half the test.
#![deny(warnings, missing_docs, missing_debug_implementations, rust_2018_idioms, unreachable_pub)]
#![deny(clippy::pedantic, unused_qualifications, unused_results, trivial_casts)]
#![forbid(unsafe_code)]

macro_rules! shadow {
    ($($name:ident)*) => {$(
        #[doc = "Not the standard one."]
        #[derive(Debug)]
        pub struct $name;
    )*};
}

pub mod decision_model;
pub mod handlers;
pub mod vocabulary;
pub mod workflow;
