//! Writes a checked router's manifest into an OpenAPI document.

mod actions;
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
        let (route, (before, inside)) = (&manifest[place.route], &needed[place.route]);
        let Some(mut draft) = Draft::at(&mut document.paths, &place, components) else {
            continue;
        };
        let all = || before.iter().chain(inside).copied();
        let terms = all().cloned().reduce(Terms::or);
        if terms.is_some() {
            draft.extend("x-permdock-permissions", Vec::from_iter(all().map(|terms| terms.key)));
            let is_optional = !is_authzen(route)
                && before.iter().all(|terms| terms.allows_anonymous)
                && (inside.is_empty() || inside.iter().any(|terms| terms.allows_anonymous));
            // Which of several permissions a handler will assert is not known, nor so its scope.
            let certain = before.iter().chain(inside.iter().filter(|_| inside.len() == 1));
            let scopes = Vec::from_iter(certain.map(|terms| (terms.scope, terms.description)));
            schemes.require(draft.operation, components, &scopes, is_optional);
        }
        match (route.access, terms) {
            (Access::AuthZen { .. }, _) => authzen::describe(&mut draft, &route.path),
            (Access::Checked { .. }, Some(terms)) => {
                terms.of_several().describe(&mut draft, &place)
            }
            (_, Some(terms)) => terms.describe(&mut draft, &place),
            (Access::Actions, _) => {
                actions::describe(&mut draft);
                schemes.require(draft.operation, components, &[], false);
            }
            // The app's own checks guard it, so only the app can say how.
            (Access::Observed { permission }, _) => {
                draft.leave_the_rest_to_the_handler();
                draft.extend("x-permdock-observed", permission);
            }
            (Access::Approvals, _) => {
                let scope = approver::describe(&mut draft, route, manifest);
                schemes.require(draft.operation, components, scope.as_slice(), false);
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

/// The permissions that are checked before a route's handler, and those that it asserts itself.
fn needed<'a>(
    policy: &'a [Terms],
    route: &Route,
) -> Result<(Vec<&'a Terms>, Vec<&'a Terms>), ConfigError> {
    let (before, inside) = match &route.access {
        Access::Protected { permission, .. } | Access::AuthZen { permission } => {
            (std::slice::from_ref(permission), &[][..])
        }
        Access::Checked { before, inside } => (*before, *inside),
        _ => Default::default(),
    };
    let find = |permission: &&str| {
        policy.iter().find(|terms| terms.key == *permission).ok_or_else(|| {
            ConfigError::Wiring(format!(
                "`{} {}` needs `{permission}`, which the documented policy lacks; name the router's own policy",
                route.method, route.path
            ))
        })
    };
    let [before, inside] =
        [before, inside].map(|keys| keys.iter().map(find).collect::<Result<_, _>>());
    Ok((before?, inside?))
}
