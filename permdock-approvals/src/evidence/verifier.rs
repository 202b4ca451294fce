//! Whose signatures an auditor accepts.

use serde_json::Value;

/// Checks signatures. With the feature `signing`, a public key is one, and so is a `Vec` of them.
pub trait Verifier {
    /// The claims of a compact JWS of this type, if it has a good signature.
    fn claims(&self, jws: &str, kind: &str) -> Option<Value>;

    /// Whether to accept a chain up to the record with this hash although no key signed it, and
    /// that record although it is forged or impossible.
    fn trusts(&self, _hash: &str) -> bool {
        false
    }
}
