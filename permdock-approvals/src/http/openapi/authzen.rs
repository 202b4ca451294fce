//! Describes the AuthZEN endpoints.

use utoipa::openapi::path::ParameterIn;
use utoipa::openapi::schema::{Object, Type};

use super::operation::{Draft, JSON, named, text};

pub(super) fn describe(draft: &mut Draft<'_>, path: &str) {
    let (summary, request, answer) = match path.rsplit('/').next() {
        Some("evaluation") => ("Decide one call", "AuthZenEvaluation", "AuthZenDecision"),
        Some("evaluations") => ("Decide several calls", "AuthZenEvaluations", "AuthZenDecisions"),
        _ => ("List what a subject may do to a resource", "AuthZenActionSearch", "AuthZenActions"),
    };
    draft.title("authzen", summary);
    draft.body(Some(request), true);
    let about = Some("Echoed in the answer.");
    draft.parameter(ParameterIn::Header, "X-Request-ID", Object::with_type(Type::String), about);
    draft.respond(200, "The answer, also when it is no.", JSON, named(answer));
    for status in [400, 401, 403, 408, 413, 503] {
        draft.fail(status, JSON, text());
    }
}
