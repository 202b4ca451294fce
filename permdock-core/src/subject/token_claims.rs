//! The standard claims of an access token, as a subject.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Deserializer};

use super::Subject;
use super::actor::Actor;
use super::assurance::Assurance;
use crate::table::vocabulary::Policy;

/// What an identity provider's token says of its bearer.
///
/// PermDock verifies nothing: deserialise this only from a token whose signature, issuer, audience
/// and expiry you have checked. To read claims of your own too, flatten it into your struct.
///
/// ```
/// # use permdock_core::{TokenClaims, prelude::*};
/// struct User { id: String, issuer: String }
///
/// define_permissions! {
///     principal: User { id: id, issuer: issuer },
///     report { collection: [#[scope = "read:reports"] List, Export] },
/// }
///
/// #[policy]
/// fn reports() {
///     allow(report::All).to(authenticated());
/// }
///
/// let verified = r#"{ "iss": "https://id.example.com", "sub": "ann", "scope": "read:reports" }"#;
/// let claims: TokenClaims = serde_json::from_str(verified)?;
/// let ann: Subject = claims.subject(User { id: claims.sub.clone(), issuer: claims.iss.clone() });
/// assert!(ann.can(report::List, ()) && !ann.can(report::Export, ()));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct TokenClaims {
    /// Who issued the token.
    pub iss: String,
    /// Whom it is for. It is unique only together with the issuer.
    pub sub: String,
    #[serde(default, deserialize_with = "words")]
    scope: Vec<String>,
    /// Where some providers put the scopes.
    #[serde(default, deserialize_with = "words")]
    scp: Vec<String>,
    act: Option<Act>,
    acr: Option<String>,
    #[serde(default, deserialize_with = "words")]
    amr: Vec<String>,
    auth_time: Option<f64>,
}

/// The actor of RFC 8693. One nested inside it acted earlier, and has no say.
#[derive(Clone, Debug, Deserialize)]
struct Act {
    sub: String,
}

impl TokenClaims {
    /// The subject for `principal`, which you make from [`iss`](Self::iss) and [`sub`](Self::sub).
    ///
    /// It is limited to the token's scopes, so a token without any can do nothing. `act` gives it
    /// an actor, and `acr`, `amr` and `auth_time` its assurance. No standard claim tells a person
    /// from a machine, so call [`human`](Subject::human) where you know.
    pub fn subject<V: Policy>(&self, principal: V::Principal) -> Subject<V> {
        let mut assurance = Assurance::new().amr(&self.amr);
        if let Some(class) = &self.acr {
            assurance = assurance.acr(class);
        }
        let since_epoch = self.auth_time.and_then(|time| Duration::try_from_secs_f64(time).ok());
        if let Some(time) = since_epoch.and_then(|time| SystemTime::UNIX_EPOCH.checked_add(time)) {
            assurance = assurance.signed_in_at(time);
        }
        let scopes = self.scope.iter().chain(&self.scp);
        let subject = Subject::new(principal).with_scopes(scopes).with_assurance(assurance);
        match &self.act {
            Some(actor) => subject.with_actor(Actor::agent(&actor.sub)),
            None => subject,
        }
    }
}

/// Reads a list, or a text with spaces between its words.
fn words<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a text or a list of texts")]
    enum Words {
        Text(String),
        List(Vec<String>),
    }

    Ok(match Option::deserialize(from)? {
        Some(Words::Text(text)) => text.split_ascii_whitespace().map(str::to_owned).collect(),
        Some(Words::List(words)) => words,
        None => Vec::new(),
    })
}
