//! Verifies an identity provider's JWTs, and makes a subject of their claims.

use axum::RequestPartsExt;
use axum::extract::Path;
use jsonwebtoken::{DecodingKey, Validation, jwk::JwkSet};
use permdock_axum::{TokenClaims, prelude::*};
use tokio::sync::watch;

use crate::app::App;
use crate::model::{InOrg, User};
use crate::policy::{All, Subject};

#[derive(Clone)]
pub struct Provider {
    pub issuer: String,
    pub keys: watch::Receiver<JwkSet>,
}

#[derive(serde::Deserialize)]
struct Claims {
    #[serde(flatten)]
    token: TokenClaims,
    /// Only a person who has signed in has a session.
    sid: Option<String>,
}

impl Provider {
    /// Fetches the keys now and every five minutes, since providers rotate them.
    pub fn fetching(url: String, issuer: String) -> Result<Self, BoxError> {
        let fetch = move || ureq::get(&url).call()?.body_mut().read_json();
        let (current, keys) = watch::channel(fetch()?);
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(std::time::Duration::from_secs(300));
                _ = fetch().map(|fresh| current.send(fresh));
            }
        });
        Ok(Self { issuer, keys })
    }

    fn verify(&self, headers: &axum::http::HeaderMap) -> Option<Claims> {
        let token = headers.get("authorization")?.to_str().ok()?.strip_prefix("Bearer ")?;
        let id = jsonwebtoken::decode_header(token).ok()?.kid?;
        let key = DecodingKey::from_jwk(self.keys.borrow().find(&id)?).ok()?;
        let mut validation = Validation::new_for_family(key.family());
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[&self.issuer]);
        validation.set_audience(&["invoicing"]);
        Some(jsonwebtoken::decode(token, &key, &validation).ok()?.claims)
    }
}

impl PermDockState for App {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &mut axum::http::request::Parts) -> Result<Subject, BoxError> {
        // The path chooses the organisation, and the memberships say whether the caller is in it.
        let (claims, path) = (self.provider.verify(&request.headers), request.extract().await);
        let (Some(Claims { token, sid }), Ok(Path(InOrg { org }))) = (claims, path) else {
            return Ok(Subject::anonymous());
        };
        let (memberships, roles) = self.db.access(&org, &token.sub).await?;
        let user = User { id: token.sub.clone(), issuer: token.iss.clone(), org };
        let subject = token.subject(user).with_memberships(memberships).with_custom_roles(&roles);
        Ok(if sid.is_some() { subject.human() } else { subject })
    }
}
