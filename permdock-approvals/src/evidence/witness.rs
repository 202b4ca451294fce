//! A signature inside the JSON object that it signs, by which a holder of the key vouches for an
//! entry or a record as it is written.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::verifier::Verifier;
use crate::request::Proof;
use crate::store::chain::digest;

pub(crate) const ENTRY_TYPE: &str = "permdock-entry+jwt";
pub(crate) const RECORD_TYPE: &str = "permdock-record+jwt";
/// For a copy of a request that must not pass for its record.
pub(crate) const EVENT_TYPE: &str = "permdock-event+jwt";

/// Its name sorts after those of an entry's other members, so the entry stays in canonical form.
const MEMBER: &str = r#","witness":""#;

/// Makes a compact JWS of this type over these claims.
pub(crate) type Signer = dyn Fn(&str, &Value) -> String + Send + Sync;

/// The key that a handle signs with, and those whose signatures it accepts.
pub(crate) struct Keyring {
    pub(crate) sign: Box<Signer>,
    pub(super) accepted: Box<dyn Verifier + Send + Sync>,
    pub(super) accepted_ids: Vec<String>,
}

impl Keyring {
    /// Adds the signature to a JSON object, as its last member.
    pub(crate) fn witness(&self, kind: &str, object: &mut String) {
        let jws = (self.sign)(kind, &json!({ "hash": digest(&[object.as_bytes()]) }));
        object.pop();
        object.extend([MEMBER, &jws, "\"}"]);
    }

    /// Decides on a proof that is [`Proof::Unchecked`], and returns any other as it is.
    pub(crate) fn check(&self, kind: &str, proof: Proof) -> Proof {
        match &proof {
            Proof::Unchecked { .. } if holds(&*self.accepted, kind, &proof) => Proof::Sound,
            Proof::Unchecked { .. } if self.lacks_key_of(&proof) => Proof::OtherKey,
            Proof::Unchecked { .. } => Proof::Forged,
            _ => proof,
        }
    }

    /// Whether the signature names a key that is not on this ring. It verifies nothing.
    pub(crate) fn lacks_key_of(&self, proof: &Proof) -> bool {
        let Proof::Unchecked { jws, .. } = proof else { return false };
        let header = jws.split('.').next().and_then(|header| URL_SAFE_NO_PAD.decode(header).ok());
        let header = header.and_then(|header| serde_json::from_slice::<Value>(&header).ok());
        header.is_some_and(|header| {
            header["kid"].as_str().is_some_and(|id| self.accepted_ids.iter().all(|own| own != id))
        })
    }
}

/// What a JSON object offers as proof: [`Proof::Unchecked`] or [`Proof::Unsigned`].
pub(crate) fn offered(object: &str) -> Proof {
    let witnessed = object.strip_suffix("\"}").and_then(|open| {
        let (signed, jws) = open.split_at(open.rfind('"')? + 1);
        Some((signed.strip_suffix(MEMBER)?, jws))
    });
    witnessed.map_or(Proof::Unsigned, |(signed, jws)| Proof::Unchecked {
        jws: jws.to_owned(),
        digest: digest(&[signed.as_bytes(), b"}"]),
    })
}

pub(super) fn holds(keys: &dyn Verifier, kind: &str, proof: &Proof) -> bool {
    matches!(proof, Proof::Unchecked { jws, digest }
        if keys.claims(jws, kind).is_some_and(|claims| claims["hash"] == **digest))
}
