//! Ed25519 keys, and the compact JWS that they make and check.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey};
use ed25519_dalek::{Signature, Signer};
use serde_json::{Value, json};

use super::verifier::Verifier;
use super::witness::Keyring;
use crate::store::chain::digest;

/// The text is not the kind of key that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidKey {
    /// Not a private key.
    #[error(
        "expected an unencrypted Ed25519 private key in PEM, as `openssl genpkey -algorithm ed25519` writes"
    )]
    Private,
    /// Not a public key.
    #[error("expected an Ed25519 public key in PEM, as `openssl pkey -pubout` writes")]
    Public,
}

/// Signs requests, evidence and receipts.
#[derive(Clone)]
pub struct SigningKey(ed25519_dalek::SigningKey);

/// Verifies what a [`SigningKey`] signed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey(ed25519_dalek::VerifyingKey);

impl SigningKey {
    /// Reads PKCS #8 PEM.
    pub fn from_pem(pem: &str) -> Result<Self, InvalidKey> {
        ed25519_dalek::SigningKey::from_pkcs8_pem(bare(pem)).map(Self).or(Err(InvalidKey::Private))
    }

    /// The half to hand to auditors.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    /// A ring that signs with this key, and also accepts the `others`.
    pub(crate) fn on_ring_with(self, others: Vec<PublicKey>) -> Keyring {
        let accepted = [vec![self.public_key()], others].concat();
        Keyring {
            accepted_ids: accepted.iter().map(PublicKey::id).collect(),
            accepted: Box::new(accepted),
            sign: Box::new(move |kind, claims| self.sign(kind, claims)),
        }
    }

    pub(super) fn sign(&self, kind: &str, claims: &Value) -> String {
        let header = json!({ "alg": "EdDSA", "typ": kind, "kid": self.public_key().id() });
        let signed =
            [&header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        format!("{signed}.{}", URL_SAFE_NO_PAD.encode(self.0.sign(signed.as_bytes()).to_bytes()))
    }
}

impl std::fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("SigningKey").field(&self.public_key().id()).finish()
    }
}

impl PublicKey {
    /// Reads SPKI PEM.
    pub fn from_pem(pem: &str) -> Result<Self, InvalidKey> {
        ed25519_dalek::VerifyingKey::from_public_key_pem(bare(pem))
            .map(Self)
            .or(Err(InvalidKey::Public))
    }

    /// Its `kid`: the RFC 7638 thumbprint.
    pub fn id(&self) -> String {
        digest(&[format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{}"}}"#, self.x()).as_bytes()])
    }

    /// As a JSON Web Key, for a JOSE library.
    pub fn jwk(&self) -> Value {
        json!({ "kty": "OKP", "crv": "Ed25519", "x": self.x(), "kid": self.id(), "alg": "EdDSA", "use": "sig" })
    }

    fn x(&self) -> String {
        URL_SAFE_NO_PAD.encode(self.0.as_bytes())
    }
}

/// Strips white space, and the byte order mark that editors on Windows add.
fn bare(pem: &str) -> &str {
    pem.trim_start_matches('\u{feff}').trim()
}

impl Verifier for PublicKey {
    fn claims(&self, jws: &str, kind: &str) -> Option<Value> {
        let json =
            |part: &str| serde_json::from_slice::<Value>(&URL_SAFE_NO_PAD.decode(part).ok()?).ok();
        let (signed, signature) = jws.rsplit_once('.')?;
        let (header, claims) = signed.split_once('.')?;
        let signature = Signature::from_slice(&URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;
        self.0.verify_strict(signed.as_bytes(), &signature).ok()?;
        json(header).filter(|header| header["typ"] == kind).and_then(|_| json(claims))
    }
}

/// Accepts a signature by any of the keys. After a key is rotated, each chain keeps the signature
/// of the key that last sealed it.
impl Verifier for Vec<PublicKey> {
    fn claims(&self, jws: &str, kind: &str) -> Option<Value> {
        self.iter().find_map(|key| key.claims(jws, kind))
    }
}
