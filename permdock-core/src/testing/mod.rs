//! For an app's tests: a [`matrix`] of who may do what, and the assertions of
//! [`Explained`](crate::Explained).

mod assertions;
mod matrix;

pub use matrix::matrix;
