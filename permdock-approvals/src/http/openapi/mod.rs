//! Writes a checked router's manifest into an OpenAPI document.

mod approver;
mod authzen;
mod operation;
mod paths;
mod permission;
mod schemas;
mod security;

use permdock_core::Policy;
use utoipa::openapi::OpenApi;

use self::operation::Draft;
use self::permission::{Terms, all_terms};
use self::security::Schemes;
use crate::error::ConfigError;
use crate::http::access::Access;
use crate::http::manifest::Route;

/// Adds to `document` who may call each route of a checked router's `manifest`, and how the policy
/// `V` can refuse them.
///
/// What the document already says is kept, and a route without an operation gets one. Calling it
/// again changes nothing. It fails, changing nothing, if a route's permission is not one of `V`.
pub fn document_routes<V: Policy>(
    document: &mut OpenApi,
    manifest: &[Route],
) -> Result<(), ConfigError> {
    let policy = all_terms::<V>();
    let needed = manifest.iter().map(|route| needed(&policy, route));
    let needed = needed.collect::<Result<Vec<_>, _>>()?;
    let schemas = schemas::all()?;

    let components = document.components.get_or_insert_default();
    let schemes = Schemes::of(document.security.as_deref(), components);
    for place in paths::places(&mut document.paths, manifest) {
        let (route, terms) = (&manifest[place.route], needed[place.route]);
        let Some(mut draft) = Draft::at(&mut document.paths, &place, components) else {
            continue;
        };
        if let Some(terms) = terms {
            draft.extend("x-permdock-permissions", [terms.key]);
            let scope = Some((terms.scope, terms.description));
            let is_optional = terms.allows_anonymous && !is_authzen(route);
            schemes.require(draft.operation, components, scope, is_optional);
        }
        match (route.access, terms) {
            (Access::AuthZen { .. }, _) => authzen::describe(&mut draft, &route.path),
            (_, Some(terms)) => terms.describe(&mut draft, &place),
            (Access::Approvals, _) => {
                let scope = approver::describe(&mut draft, route, manifest);
                schemes.require(draft.operation, components, scope, false);
            }
            _ => {
                draft.leave_the_rest_to_the_handler();
                draft.extend("x-permdock-public", true);
                draft.operation.security.get_or_insert_default();
            }
        }
        draft.add_path_parameters(&place.path);
    }
    let has_authzen = manifest.iter().any(is_authzen);
    for (name, schema) in schemas {
        if has_authzen || !name.starts_with("AuthZen") {
            components.schemas.entry(name).or_insert(schema);
        }
    }
    Ok(())
}

fn is_authzen(route: &Route) -> bool {
    matches!(route.access, Access::AuthZen { .. })
}

fn needed<'a>(policy: &'a [Terms], route: &Route) -> Result<Option<&'a Terms>, ConfigError> {
    let (Access::Protected { permission, .. } | Access::AuthZen { permission }) = route.access
    else {
        return Ok(None);
    };
    policy.iter().find(|terms| terms.key == permission).map(Some).ok_or_else(|| {
        ConfigError::Wiring(format!(
            "`{} {}` needs `{permission}`, which the documented policy lacks; name the router's own policy",
            route.method, route.path
        ))
    })
}
