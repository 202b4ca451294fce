use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, Validation, decode, decode_header};
use permdock_approvals::RequestError;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::evidence::bank::{Bank, clerk, entries, key, treasurer};

fn claims(receipt: &str) -> Value {
    let keys = json!({ "keys": [key(2).public_key().jwk(), key(1).public_key().jwk()] });
    let keys: JwkSet = serde_json::from_value(keys).unwrap();
    let header = decode_header(receipt).unwrap();
    assert_eq!(header.typ.as_deref(), Some("permdock-approval+jwt"));
    let mut validation = Validation::new(Algorithm::EdDSA);
    validation.required_spec_claims.clear();
    let with = |jwk| decode::<Value>(receipt, &DecodingKey::from_jwk(jwk).unwrap(), &validation);
    assert!(with(&keys.keys[0]).is_err());
    with(keys.find(&header.kid.unwrap()).unwrap()).unwrap().claims
}

#[tokio::test]
async fn a_stock_library_verifies_a_receipt_that_opens_the_commitment() {
    let (bank, [paid, ..]) = Bank::with_history().await;
    let claims = claims(&bank.permdock.receipt(&clerk("acme"), paid.id).await.unwrap());
    assert_eq!(claims["jti"], paid.id.to_string());
    assert_eq!(claims["verdict"], "approved");
    assert_eq!(claims["approvals"][0]["by"], "tess");
    let opened = Sha256::digest(format!("{}\n{}", claims["salt"].as_str().unwrap(), paid.token));
    assert_eq!(entries(&bank.export(""))[0]["commitment"], URL_SAFE_NO_PAD.encode(opened));
}

#[tokio::test]
async fn a_receipt_states_the_verdict_that_was_given_to_those_it_concerns() {
    let (bank, [paid, refused, ignored, _]) = Bank::with_history().await;
    let unused = bank.approved("acme", 5).await;
    bank.pass_an_hour().await;
    let tess = treasurer("acme");
    for (id, verdict) in [(refused.id, "rejected"), (unused.id, "approved")] {
        assert_eq!(claims(&bank.permdock.receipt(&tess, id).await.unwrap())["verdict"], verdict);
    }
    let unanswered = bank.permdock.receipt(&tess, ignored.id).await;
    assert!(matches!(unanswered, Err(RequestError::WrongState(_))), "{unanswered:?}");
    let foreign = bank.permdock.receipt(&treasurer("globex"), paid.id).await;
    assert!(matches!(foreign, Err(RequestError::NotFound)), "{foreign:?}");
}
