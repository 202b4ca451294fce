//! For an app's tests: a [`Clock`] to move by hand, [`approve`], and the policy's [`matrix`].

mod approve;
mod clock;

pub use permdock_core::testing::matrix;

pub use self::approve::approve;
pub use self::clock::Clock;
