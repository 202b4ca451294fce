//! Counters, and fields on the call's span. Without the feature `metrics`, nothing is done.

#![cfg_attr(not(feature = "metrics"), allow(unused_variables))]

use std::fmt::Display;

#[inline(always)]
pub(crate) fn decision(
    permission: &'static str,
    outcome: &'static str,
    request: Option<&dyn Display>,
) {
    #[cfg(feature = "metrics")]
    {
        metrics::counter!("permdock_decisions_total", "permission" => permission, "outcome" => outcome).increment(1);
        let request = request.map(tracing::field::display);
        let span = tracing::Span::current();
        span.record("permdock.permission", permission).record("permdock.outcome", outcome);
        span.record("permdock.request", &request);
        // A span takes only the fields that it has declared, but any span can hold an event.
        tracing::debug!(target: "permdock::span", permission, outcome, request, "decided");
    }
}

pub(crate) fn observation(permission: &'static str, agreement: &'static str) {
    #[cfg(feature = "metrics")]
    metrics::counter!("permdock_observations_total", "permission" => permission, "old_code" => agreement).increment(1);
}

/// `event` is written as it serialises.
pub(crate) fn approval(permission: &str, event: &impl serde::Serialize) {
    #[cfg(feature = "metrics")]
    if let Ok(serde_json::Value::String(event)) = serde_json::to_value(event) {
        tracing::debug!(target: "permdock::span", permission, event, "changed a request");
        metrics::counter!("permdock_approvals_total", "permission" => permission.to_owned(), "event" => event).increment(1);
    }
}

pub(crate) fn outage(dependency: &'static str) {
    #[cfg(feature = "metrics")]
    {
        metrics::counter!("permdock_outages_total", "dependency" => dependency).increment(1);
        tracing::Span::current().record("permdock.outage", dependency);
    }
}
