//! Public data sets with expected results, one module each.
//!
//! The data is not part of this repository, so these tests are ignored by default:
//!
//! ```sh
//! PERMDOCK_CONFORMANCE_DIR=path/to/data \
//!     cargo test --workspace --all-features --test conformance -- --ignored
//! ```

mod authzen;
mod data;
mod openfga;
