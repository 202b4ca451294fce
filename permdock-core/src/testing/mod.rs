//! For an app's tests: a [`matrix`] of who may do what, and the assertions of
//! [`Explained`](crate::Explained).

// This folder may use `decision` and the folders below it.

mod assertions;
mod matrix;

pub use matrix::matrix;
