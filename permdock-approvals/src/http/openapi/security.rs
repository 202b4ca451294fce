//! Security requirements and OAuth scopes.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{
    Flow, Http, HttpAuthScheme, Scopes, SecurityRequirement, SecurityScheme,
};
use utoipa::openapi::{Components, RefOr};

/// A scope's name and description.
pub(super) type Scope = (&'static str, &'static str);
/// Schemes that are needed together, each with its scopes.
type Requirement = BTreeMap<String, Vec<String>>;

/// The ways to sign in, for operations that name none.
pub(super) struct Schemes(Vec<Requirement>);

impl Schemes {
    /// The document's own default, else any declared scheme, else a bearer token.
    pub(super) fn of(default: Option<&[SecurityRequirement]>, components: &mut Components) -> Self {
        let mut ways = read(default);
        ways.retain(|way| !way.is_empty());
        if ways.is_empty() {
            if components.security_schemes.is_empty() {
                let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
                components.security_schemes.insert("bearer".to_owned(), RefOr::T(bearer));
            }
            let names = components.security_schemes.keys();
            ways.extend(names.map(|name| Requirement::from([(name.clone(), Vec::new())])));
        }
        Self(ways)
    }

    pub(super) fn require(
        &self,
        operation: &mut Operation,
        components: &mut Components,
        needed: &[Scope],
        is_optional: bool,
    ) {
        let mut ways = read(operation.security.as_deref());
        if ways.iter().all(Requirement::is_empty) {
            ways.clone_from(&self.0);
        }
        for (name, scopes) in ways.iter_mut().flatten() {
            for &scope in needed {
                if let Some(RefOr::T(scheme)) = components.security_schemes.get_mut(name)
                    && offer(scheme, scope)
                    && !scopes.iter().any(|known| known == scope.0)
                {
                    scopes.push(scope.0.to_owned());
                }
            }
        }
        if is_optional && !ways.iter().any(Requirement::is_empty) {
            ways.push(Requirement::new());
        }
        let written = ways.into_iter().map(|way| {
            let none = SecurityRequirement::default();
            way.into_iter().fold(none, |all, (name, scopes)| all.add(name, scopes))
        });
        operation.security = Some(written.collect());
    }
}

fn read(requirements: Option<&[SecurityRequirement]>) -> Vec<Requirement> {
    requirements.into_iter().flatten().filter_map(convert).collect()
}

/// Adds the scope to a scheme that lists its scopes. Returns whether the scheme's credentials carry
/// scopes at all.
fn offer(scheme: &mut SecurityScheme, scope: Scope) -> bool {
    match scheme {
        SecurityScheme::OAuth2(oauth) => {
            for flow in oauth.flows.values_mut() {
                let scopes = match flow {
                    Flow::Implicit(flow) => &mut flow.scopes,
                    Flow::Password(flow) => &mut flow.scopes,
                    Flow::ClientCredentials(flow) => &mut flow.scopes,
                    Flow::AuthorizationCode(flow) => &mut flow.scopes,
                    Flow::DeviceAuthorization(flow) => &mut flow.scopes,
                };
                list(scopes, scope);
            }
            true
        }
        SecurityScheme::OpenIdConnect(_) => true,
        SecurityScheme::Http(http) => http.scheme == HttpAuthScheme::Bearer,
        _ => false,
    }
}

fn list(scopes: &mut Scopes, (name, description): Scope) {
    let mut listed: BTreeMap<String, String> =
        convert(&json!(scopes)["scopes"]).unwrap_or_default();
    listed.entry(name.to_owned()).or_insert_with(|| description.to_owned());
    *scopes = listed.into_iter().collect();
}

/// utoipa lets requirements and scopes be read only by serialising them.
fn convert<T: DeserializeOwned>(value: &impl Serialize) -> Option<T> {
    serde_json::to_value(value).and_then(serde_json::from_value).ok()
}
