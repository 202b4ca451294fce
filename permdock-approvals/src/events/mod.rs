//! Telling the app what was decided, without ever making a call wait.
//!
//! It may use `request`.

mod approval;
mod decision;
mod notifier;
mod queue;
mod runtime;
#[cfg(feature = "webhook")]
mod webhook;

pub use self::approval::{ApprovalEvent, Happening};
pub use self::decision::{DecisionEvent, DecisionSink, Observation, Outcome, TracingSink};
pub(crate) use self::notifier::pause_after;
pub use self::notifier::{Notifier, Retry};
pub(crate) use self::queue::Queue;
pub(crate) use self::runtime::runtime;
#[cfg(feature = "webhook")]
pub use self::webhook::{Webhook, WebhookError};
