//! What the `testing` feature gives an app's own tests.

mod approving;
mod assertions;
mod matrix;
mod policy;
