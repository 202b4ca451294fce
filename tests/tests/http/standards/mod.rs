//! AuthZEN and OpenAPI, on both adapters.
//!
//! The tests that need a public validator are ignored by default:
//!
//! ```sh
//! python3 -m venv target/openapi-validator
//! target/openapi-validator/bin/pip install openapi-spec-validator
//! PERMDOCK_VALIDATOR_PYTHON=$PWD/target/openapi-validator/bin/python \
//!     cargo test --workspace --all-features --test http standards -- --ignored
//! ```

mod authzen_batches;
mod authzen_decisions;
mod authzen_transport;
mod openapi_answers;
mod openapi_documents;
mod openapi_paths;
mod shop;
