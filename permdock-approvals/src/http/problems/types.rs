//! Every type of problem that PermDock sends. To add one, add a row to the table below.

use permdock_core::Problem;

use super::members::{
    ACR_VALUES, ALTERNATIVES, AMR_VALUES, APPROVAL, DENIALS, ISSUES, MAX_AGE, Member, PERMISSION,
    PLANS, REASON, RESOURCE, SCOPE, TOKEN, UNUSABLE_APPROVAL,
};

/// What all problems of one type have in common.
pub(crate) struct Definition {
    pub(crate) status: u16,
    pub(crate) title: &'static str,
    /// The last segment of its `type` URI. Without one, its `type` is `about:blank`.
    pub(crate) name: Option<&'static str>,
    /// Its schema's name in an OpenAPI document. Types may share one if they differ only in status
    /// and title.
    pub(crate) schema: &'static str,
    /// What it adds to the members that RFC 9457 gives every problem.
    pub(crate) members: &'static [Member],
}

macro_rules! problem_types {
    ($(
        $(#[$doc:meta])*
        $variant:ident = $status:literal, $title:literal, $name:expr, $schema:literal, $members:expr;
    )*) => {
        /// The kind of a refusal. It serialises in kebab case, as `approval-required`.
        // The server builds its answers from these, and OpenAPI its schemas.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum ProblemType {
            $($(#[$doc])* $variant,)*
        }

        impl ProblemType {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) const fn definition(self) -> Definition {
                match self {
                    $(Self::$variant => Definition {
                        status: $status,
                        title: $title,
                        name: $name,
                        schema: $schema,
                        members: const { &$members },
                    },)*
                }
            }
        }
    };
}

// Each row gives the fields of a `Definition`, in order.
problem_types! {
    /// The input does not parse, or is out of range.
    Validation = 400, "Invalid input", Some("validation"), "PermDockValidation", [ISSUES];
    /// The caller is anonymous.
    Unauthenticated = 401, "Unauthorized", None, "PermDockProblem", [];
    /// Only a stronger or more recent sign-in is missing.
    StepUpRequired = 401, "Step-up required", Some("step-up-required"), "PermDockStepUpRequired",
        [PERMISSION, SCOPE, RESOURCE, DENIALS, ALTERNATIVES, ACR_VALUES, AMR_VALUES, MAX_AGE];
    /// The policy denies the call, or its approval cannot be used.
    Denied = 403, "Permission denied", Some("denied"), "PermDockDenied",
        [PERMISSION, SCOPE, RESOURCE, DENIALS, ALTERNATIVES, UNUSABLE_APPROVAL];
    /// Only a plan is missing.
    NotEntitled = 403, "Not entitled", Some("not-entitled"), "PermDockNotEntitled",
        [PERMISSION, SCOPE, RESOURCE, DENIALS, ALTERNATIVES, PLANS];
    /// The call waits for a request to be approved.
    ApprovalRequired = 403, "Approval required", Some("approval-required"),
        "PermDockApprovalRequired", [PERMISSION, REASON, TOKEN, APPROVAL];
    /// The caller may not answer this request.
    ApproverNotEligible = 403, "Approver not eligible", Some("approver-not-eligible"),
        "PermDockApproverNotEligible", [REASON];
    /// Something other than the policy forbids it, such as the check for cross-site requests.
    Forbidden = 403, "Forbidden", None, "PermDockProblem", [];
    /// The row or the request is missing, or hidden from the caller.
    NotFound = 404, "Not Found", None, "PermDockProblem", [];
    /// The body took too long to arrive.
    SlowBody = 408, "Request Timeout", None, "PermDockProblem", [];
    /// The state of the request or the row does not allow it.
    Conflict = 409, "Conflict", None, "PermDockConflict", [REASON];
    /// The body is over the limit.
    TooLarge = 413, "Content Too Large", None, "PermDockProblem", [];
    /// A quota is used up, or too many requests are pending. Only a quota brings the members.
    RateLimited = 429, "Too many requests", Some("rate-limited"), "PermDockRateLimited", [
        PERMISSION.optional(), SCOPE.optional(), RESOURCE.optional(), DENIALS.optional(),
        ALTERNATIVES.optional(),
    ];
    /// The app is wired wrongly.
    Misconfigured = 500, "Internal Server Error", None, "PermDockProblem", [];
    /// Something that the decision depends on is down.
    Unavailable = 503, "Service Unavailable", None, "PermDockProblem", [];
    /// The quota's counter cannot be read or written.
    LimitUnavailable = 503, "Service Unavailable", Some("limit-unavailable"),
        "PermDockLimitUnavailable", [];
}

impl ProblemType {
    /// The type that `problem` was made as.
    pub(crate) fn of(problem: &Problem) -> Self {
        let is_it = |kind: &Self| {
            (kind.problem("").kind, kind.definition().status)
                == (problem.kind.clone(), problem.status)
        };
        Self::ALL.iter().copied().find(is_it).unwrap_or(Self::Validation)
    }

    /// A problem of this type, to which the caller adds the type's members.
    pub(crate) fn problem(self, detail: impl Into<String>) -> Problem {
        let Definition { status, title, name, .. } = self.definition();
        let problem = Problem::new(status, title, detail);
        match name {
            Some(name) => problem.named(name),
            None => problem,
        }
    }
}
