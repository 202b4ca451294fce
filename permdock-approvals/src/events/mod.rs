//! Telling the app what was decided, without ever making a call wait.
//!
//! It may use `request`.

mod approval;
mod decision;
mod queue;
#[cfg(feature = "webhook")]
mod webhook;

pub(crate) use self::approval::start as start_notifier;
pub use self::approval::{ApprovalEvent, Happening, Notifier};
pub use self::decision::{DecisionEvent, DecisionSink, Outcome, TracingSink};
pub(crate) use self::queue::Queue;
#[cfg(feature = "webhook")]
pub use self::webhook::{Webhook, WebhookError};
