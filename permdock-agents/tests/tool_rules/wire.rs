//! The JSON that the gate and its clients share.

use permdock_agents::wire::{GateOutcome, GateRequest};
use permdock_approvals::http::ReceivedProblem;
use permdock_core::ApprovalFailure;
use serde_json::json;

#[test]
fn a_request_leaves_out_what_is_not_set() {
    let request = GateRequest { tool: "bash".into(), input: json!({}), ..GateRequest::default() };
    assert_eq!(json!(request), json!({ "tool": "bash", "input": {} }));
}

#[test]
fn a_newer_servers_outcome_is_read() {
    let granted = json!({ "outcome": "granted", "request": 7, "lease": 60 });
    assert!(matches!(GateOutcome::read(&granted), Some(GateOutcome::Granted { .. })));
    let observed = GateOutcome::read(&json!({ "outcome": "observed", "would": "defer" }));
    assert!(
        matches!(observed, Some(GateOutcome::Observed { would: Some(would), .. }) if would == "defer")
    );
}

#[test]
fn nothing_else_passes_for_a_grant() {
    for answer in [
        json!({ "outcome": "deferred" }),
        json!({ "outcome": 0 }),
        json!({ "outcome": { "granted": null } }),
        json!(["granted"]),
        json!("granted"),
        json!({}),
    ] {
        assert!(GateOutcome::read(&answer).is_none(), "{answer}");
    }
}

#[test]
fn a_newer_servers_problem_is_read() {
    let problem = json!({
        "type": "https://permdock.com/problems/not-invented-yet",
        "status": 403,
        "detail": "No.",
        "appeal": { "to": "security" },
        "approval": { "id": "0b9f0d0e-3f0c-4c0e-9d55-0c2f6f1f8a11", "expiresAt": 5, "queue": 2 },
        "denials": [{ "reason": "new", "detail": {} }, { "detail": "approval-consumed" }],
    });
    let problem: ReceivedProblem = serde_json::from_value(problem).unwrap();
    assert!(problem.approval.is_some());
    assert!(problem.is_denied_with(ApprovalFailure::Consumed));
    assert!(!problem.is_denied_with(ApprovalFailure::Rejected));
}
