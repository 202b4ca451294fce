//! Describes the approver routes.

use utoipa::openapi::path::ParameterIn::Query;
use utoipa::openapi::schema::{Object, ObjectBuilder, Type};

use super::operation::{Draft, JSON, named, text};
use super::security::Scope;
use crate::http::endpoint::{ENDPOINTS, Endpoint};
use crate::http::manifest::Route;
use crate::http::problems::ProblemType;
use crate::request::ANSWER_SCOPE;

/// Describes one approver route, and returns the scope that a caller with limited scopes needs for
/// it.
pub(super) fn describe(draft: &mut Draft<'_>, route: &Route, manifest: &[Route]) -> Option<Scope> {
    use Endpoint::*;
    use ProblemType::*;

    let endpoint = endpoint(route, manifest)?;
    let (summary, answer) = match endpoint {
        Inbox => ("The inbox page", ""),
        Pending => ("List what the caller may answer now", "PermDockRequestPage"),
        Mine => ("List the caller's own requests", "PermDockRequestPage"),
        History => ("List the tenant's requests, for auditors", "PermDockRequestPage"),
        Get => ("Read a request", "PermDockRequest"),
        Receipt => ("Read a request's signed verdict", "PermDockReceipt"),
        Approve => ("Approve a request", "PermDockRequest"),
        ApproveEach => ("Approve several requests", "PermDockVerdictResults"),
        Reject => ("Reject a request", "PermDockRequest"),
        Cancel => ("Withdraw one's own request", "PermDockRequest"),
        Repeat => ("Ask again for a call that was used or rejected", "PermDockRequest"),
    };
    draft.title("approvals", summary);
    if endpoint == Inbox {
        draft.respond(200, "The page.", "text/html", text());
        for status in [400, 401, 404, 503] {
            draft.fail(status, "text/html", text());
        }
        return None;
    }
    draft.respond(if endpoint == Repeat { 201 } else { 200 }, "Done.", JSON, named(answer));

    draft.refuse(match endpoint {
        Inbox | Pending | Mine => &[Validation],
        History => &[Validation, Unauthenticated, StepUpRequired, Denied, NotEntitled, NotFound],
        Get => &[Validation, NotFound],
        Receipt => &[NotFound, Conflict],
        Approve | Reject => {
            &[Validation, ApproverNotEligible, Forbidden, NotFound, SlowBody, Conflict, TooLarge]
        }
        ApproveEach => &[Validation, Forbidden, SlowBody, TooLarge],
        Cancel => &[Forbidden, NotFound, Conflict],
        Repeat => &[Forbidden, NotFound, Conflict, RateLimited],
    });
    draft.refuse(&[Unauthenticated, Unavailable]);

    match endpoint {
        Pending | Mine | History => paging(draft),
        Get => {
            let about =
                "Holds the answer for up to this many seconds while the request is pending.";
            draft.parameter(Query, "wait", Object::with_type(Type::Integer), Some(about));
        }
        Approve | Reject => draft.body(Some("PermDockVerdict"), false),
        ApproveEach => draft.body(Some("PermDockVerdicts"), true),
        Inbox | Receipt | Cancel | Repeat => {}
    }
    matches!(endpoint, Approve | ApproveEach | Reject)
        .then_some((ANSWER_SCOPE, "Approve and reject requests."))
}

fn paging(draft: &mut Draft<'_>) {
    let of = |kind| ObjectBuilder::new().schema_type(kind);
    let limit = of(Type::Integer).minimum(Some(1)).maximum(Some(200)).default(Some(50.into()));
    let order = of(Type::String).enum_values(Some(["oldest", "newest"]));
    draft.parameter(Query, "limit", limit.build(), Some("The most items to return."));
    draft.parameter(Query, "cursor", of(Type::String).build(), Some("An earlier page's `next`."));
    draft.parameter(Query, "order", order.build(), Some("Which come first."));
}

/// Which approver endpoint a route is. The prefix that they are mounted under could itself end like
/// an endpoint's path, so a match counts only if every endpoint is found under the same prefix.
fn endpoint(route: &Route, manifest: &[Route]) -> Option<Endpoint> {
    let is_mounted_at = |prefix: &str| {
        ENDPOINTS.iter().all(|(_, path, _)| {
            let mut rests = manifest.iter().filter_map(|other| other.path.strip_prefix(prefix));
            rests.any(|rest| rest.trim_end_matches('/') == path.trim_end_matches('/'))
        })
    };
    ENDPOINTS.iter().find_map(|&(method, path, endpoint)| {
        let prefix = route.path.trim_end_matches('/').strip_suffix(path.trim_end_matches('/'))?;
        (method == route.method && is_mounted_at(prefix)).then_some(endpoint)
    })
}
