//! Stands in for an identity provider when `JWKS_URL` is not set, and adds some rows to try.

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use jsonwebtoken::jwk::{Jwk, JwkSet};
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use permdock_axum::BoxError;
use serde_json::json;

use crate::auth::Provider;
use crate::db::Db;

const ISSUER: &str = "https://id.example.com";
const SCOPES: &str = "read:invoices write:invoices write:accounts admin approvals:answer";

/// Prints a token for each person. The key is new on each start, so no token outlives the process.
pub async fn start(db: &Db, origin: &str) -> Result<Provider, BoxError> {
    sqlx::raw_sql(include_str!("demo.sql")).execute(&db.0).await?;
    let pair =
        EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new())?;
    let key = EncodingKey::from_ec_der(pair.as_ref());
    let header = Header { kid: Some("demo".into()), ..Header::new(Algorithm::ES256) };
    println!("Paste these into a shell, and follow examples/invoicing/README.md:\n\nURL={origin}");
    for person in ["alice", "bob", "carol", "dana", "erin"] {
        let claims = json!({
            "iss": ISSUER, "aud": "invoicing", "sub": person, "sid": person, "scope": SCOPES,
            "exp": get_current_timestamp() + 86_400,
        });
        let token = jsonwebtoken::encode(&header, &claims, &key)?;
        println!("{}='Authorization: Bearer {token}'", person.to_uppercase());
    }
    println!();
    let mut public = Jwk::from_encoding_key(&key, header.alg)?;
    public.common.key_id = header.kid;
    Ok(Provider {
        issuer: ISSUER.into(),
        keys: tokio::sync::watch::channel(JwkSet { keys: vec![public] }).1,
    })
}
