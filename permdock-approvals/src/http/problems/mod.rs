//! Each way to be refused, as Problem Details.
//!
//! `types` lists the problem types and `members` what they carry. This file picks the type for
//! each refusal and words it, `openapi` describes the same list, and `received` reads an answer.
//!
//! Problems are boxed, so that their size does not slow down the calls that are granted.

#[cfg_attr(not(feature = "utoipa"), allow(dead_code, reason = "only OpenAPI reads the shapes"))]
pub(super) mod members;
mod received;
#[cfg_attr(not(feature = "utoipa"), allow(dead_code, reason = "only OpenAPI reads the schemas"))]
mod types;

use std::time::Duration;

use permdock_core::{Detail, Permission, Problem, Reason};
use serde_json::json;

pub use self::members::RequestRef;
use self::members::{
    ACR_VALUES, ALTERNATIVES, AMR_VALUES, APPROVAL, DENIALS, ISSUE_MESSAGE, ISSUE_PATH, ISSUES,
    MAX_AGE, PERMISSION, PLANS, REASON, RESOURCE, RESOURCE_ID, RESOURCE_TYPE, SCOPE, TOKEN,
    UNUSABLE_APPROVAL,
};
pub use self::received::ReceivedProblem;
pub use self::types::ProblemType;
use super::exchange::BodyError;
use crate::error::{ConfigError, Outage};
use crate::handle::{Denied, InvalidRows, Refusal, RequestError};
use crate::request::{Request, ResumeBy};

impl Refusal {
    /// It as Problem Details, with nothing in it that the caller must not learn.
    pub fn problem(&self) -> Problem {
        *worded(self, "Bearer")
    }

    /// The HTTP status that it is answered with.
    pub fn status(&self) -> u16 {
        self.problem().status
    }

    /// Which kind it is, as the caller is told.
    pub fn kind(&self) -> ProblemType {
        ProblemType::of(&self.problem())
    }

    /// What the caller may know of it. A denial that would reveal a row becomes another refusal.
    pub(super) fn disclosable(self) -> Self {
        match &self {
            Self::Denied(denied) => disguise(denied).unwrap_or(self),
            _ => self,
        }
    }
}

fn disguise(denied: &Denied) -> Option<Refusal> {
    match denied.anonymous && !denied.has(Reason::Limit) {
        true => Some(Refusal::Anonymous),
        false => denied.concealed.then_some(Refusal::NotFound),
    }
}

pub(super) fn unauthenticated(challenge: &str) -> Box<Problem> {
    ProblemType::Unauthenticated
        .problem("Sign in, then repeat the request.")
        .header("www-authenticate", challenge)
        .into()
}

/// The same whether the thing is missing or hidden.
pub(super) fn not_found() -> Box<Problem> {
    ProblemType::NotFound.problem("There is nothing here that you can see; check the id.").into()
}

pub(super) fn forbidden(detail: &str) -> Box<Problem> {
    ProblemType::Forbidden.problem(detail).into()
}

/// A 400 that names what is wrong, and the `path` to it inside the input.
pub fn invalid(path: &str, message: &str) -> Box<Problem> {
    // Both can quote the caller's input, which may be huge.
    let (path, message) = (format!("{path:.200}"), format!("{message:.200}"));
    let place = if path.is_empty() { String::new() } else { format!(" at `{path}`") };
    ProblemType::Validation
        .problem(format!("Correct the request{place}: {message}."))
        .member(ISSUES.name, json!([{ ISSUE_PATH.name: path, ISSUE_MESSAGE.name: message }]))
        .into()
}

pub(super) fn bad_body(error: BodyError, limit: usize) -> Box<Problem> {
    match error {
        BodyError::TooLarge => {
            ProblemType::TooLarge.problem(format!("Send a body of at most {limit} bytes.")).into()
        }
        BodyError::Unreadable(cause) => invalid("", &cause),
    }
}

pub(super) fn slow_body(deadline: Duration) -> Box<Problem> {
    ProblemType::SlowBody.problem(format!("Send the whole body within {deadline:?}.")).into()
}

pub(super) fn unavailable(outage: Outage) -> Box<Problem> {
    refusal(&outage.into(), "")
}

/// A 500 that names the fix. It also logs it.
pub fn misconfigured(error: ConfigError) -> Box<Problem> {
    refusal(&error.into(), "")
}

/// A handler takes a permit that nothing has checked.
pub fn no_permit<P: Permission>(middleware: &str) -> ConfigError {
    ConfigError::Wiring(format!(
        "a handler takes a permit for `{}`, but nothing checked it; add `#[protect(…)]` to the handler, or `{middleware}` to its route",
        P::KEY
    ))
}

/// The problem to answer with. What the app's operators must know of is logged.
pub(super) fn refusal(refusal: &Refusal, challenge: &str) -> Box<Problem> {
    match refusal {
        Refusal::Unavailable(outage) => {
            tracing::error!(cause = ?outage.to_string(), "PermDock could not decide, so the request is refused");
        }
        Refusal::Misconfigured(error) => {
            tracing::error!(fix = ?error.to_string(), "PermDock is wired wrongly, so the request is refused");
        }
        _ => {}
    }
    worded(refusal, challenge)
}

fn worded(refusal: &Refusal, challenge: &str) -> Box<Problem> {
    let problem = match refusal {
        Refusal::Denied(details) => {
            return match disguise(details) {
                Some(disguised) => worded(&disguised, challenge),
                None => bad_field(details).unwrap_or_else(|| denied(details).into()),
            };
        }
        Refusal::Anonymous => *unauthenticated(challenge),
        Refusal::ApprovalRequired(request) => approval_required(request, ResumeBy::Header),
        Refusal::TooManyPending => {
            ProblemType::RateLimited.problem(refusal.to_string()).header("retry-after", "60")
        }
        Refusal::NotFound => *not_found(),
        Refusal::Changed => {
            ProblemType::Conflict.problem(refusal.to_string()).member(REASON.name, "row-changed")
        }
        Refusal::Invalid(problem) => (**problem).clone(),
        Refusal::InvalidRows(InvalidRows::TooMany(most)) => {
            ProblemType::TooLarge.problem(format!("Name at most {most} rows in one call."))
        }
        Refusal::InvalidRows(flaw) => *invalid("", &flaw.to_string()),
        Refusal::Unavailable(outage) => {
            let kind = if outage.is_of_quotas() {
                ProblemType::LimitUnavailable
            } else {
                ProblemType::Unavailable
            };
            kind.problem("Authorization is unavailable for now; try again later.")
        }
        Refusal::Misconfigured(error) => {
            ProblemType::Misconfigured.problem(format!("PermDock is wired wrongly: {error}."))
        }
    };
    problem.into()
}

/// An input that parses and is out of range is as invalid as one that does not parse.
fn bad_field(denied: &Denied) -> Option<Box<Problem>> {
    denied.denials.iter().find_map(|denial| match &denial.detail {
        Some(Detail::Field { field }) if denial.reason == Reason::Validation => {
            Some(invalid(field, "this permission does not accept that value"))
        }
        _ => None,
    })
}

fn denied(denied: &Denied) -> Problem {
    let mut resource = json!({ RESOURCE_TYPE.name: denied.resource });
    if let Some(id) = &denied.row {
        resource[RESOURCE_ID.name] = json!(id);
    }
    let mut problem = remedy(denied)
        .unwrap_or_else(|| ProblemType::Denied.problem(denied.to_string()))
        .member(PERMISSION.name, denied.permission)
        .member(SCOPE.name, denied.scope)
        .member(RESOURCE.name, resource)
        .member(DENIALS.name, json!(denied.denials))
        .member(ALTERNATIVES.name, denied.alternatives.clone());
    if let Some(id) = denied.request {
        let request = RequestRef { id, status: None, expires_at: None, at: None };
        problem = problem.member(UNUSABLE_APPROVAL.name, json!(request));
    }
    if denied.has(Reason::NotDelegated) || denied.has(Reason::NoDelegation) {
        let challenge = format!("Bearer error=\"insufficient_scope\", scope=\"{}\"", denied.scope);
        problem = problem.header("www-authenticate", challenge);
    }
    problem
}

/// The problem type of a denial that waiting, signing in again or upgrading would lift.
fn remedy(denied: &Denied) -> Option<Problem> {
    let problem = |kind: ProblemType| kind.problem(denied.to_string());
    let mut plans = Vec::new();
    for denial in &denied.denials {
        match denial.detail {
            Some(Detail::Limit { count, window, resets_at }) => {
                let (name, wait) = (denied.permission, resets_at.saturating_sub(denied.now).max(1));
                let problem = problem(ProblemType::RateLimited)
                    .header("retry-after", wait.to_string())
                    .header("ratelimit", format!("\"{name}\";r=0;t={wait}"))
                    .header("ratelimit-policy", format!("\"{name}\";q={count};w={window}"));
                return Some(problem);
            }
            Some(Detail::Assurance { acr_values, amr_values, max_age }) => {
                return Some(step_up(
                    problem(ProblemType::StepUpRequired),
                    acr_values,
                    amr_values,
                    max_age,
                ));
            }
            Some(Detail::Plans { plans: ref missing }) => plans.extend(missing.iter().copied()),
            _ => {}
        }
    }
    plans.sort_unstable();
    plans.dedup();
    (!plans.is_empty()).then(|| problem(ProblemType::NotEntitled).member(PLANS.name, plans))
}

/// Adds the challenge of RFC 9470. That has no parameter for methods, so they are only in the body.
fn step_up(mut problem: Problem, acr: &[&str], amr: &[&str], max_age: Option<u32>) -> Problem {
    let mut challenge = String::from(
        "Bearer error=\"insufficient_user_authentication\", error_description=\"A stronger or more recent sign-in is required\"",
    );
    if !acr.is_empty() {
        challenge += &format!(", acr_values=\"{}\"", acr.join(" "));
        problem = problem.member(ACR_VALUES.name, acr);
    }
    if !amr.is_empty() {
        problem = problem.member(AMR_VALUES.name, amr);
    }
    if let Some(max_age) = max_age {
        challenge += &format!(", max_age=\"{max_age}\"");
        problem = problem.member(MAX_AGE.name, max_age);
    }
    problem.header("www-authenticate", challenge)
}

pub(super) fn approval_required(request: &Request, resume: ResumeBy) -> Problem {
    let detail = request.next_step(resume);
    let approval = RequestRef {
        id: request.id,
        status: Some(request.status),
        expires_at: Some(request.expires_at),
        at: request.link().map(str::to_owned),
    };
    ProblemType::ApprovalRequired
        .problem(detail)
        .member(PERMISSION.name, request.permission.as_str())
        .member(REASON.name, "human")
        .member(TOKEN.name, request.token.to_string())
        .member(APPROVAL.name, json!(approval))
}

pub(super) fn request_error(error: RequestError, challenge: &str) -> Box<Problem> {
    let conflict = |reason: String| {
        ProblemType::Conflict.problem(error.to_string()).member(REASON.name, reason).into()
    };
    match error {
        RequestError::Anonymous => unauthenticated(challenge),
        RequestError::NotFound => not_found(),
        RequestError::Ineligible(reason) => ProblemType::ApproverNotEligible
            .problem(reason.to_string())
            .member(REASON.name, reason.as_str())
            .into(),
        RequestError::Repeated => conflict("approver-repeated".to_owned()),
        RequestError::Ended(status) => conflict(format!("approval-{status}")),
        RequestError::WrongState(state) => conflict(format!("approval-{state}")),
        RequestError::NotRequester => forbidden(&error.to_string()),
        RequestError::TooManyPending => refusal(&Refusal::TooManyPending, challenge),
        RequestError::Denied(denied) => refusal(&Refusal::Denied(denied), challenge),
        RequestError::Invalid { name, problem } => invalid(name, problem),
        RequestError::Unavailable(outage) => unavailable(outage),
    }
}
