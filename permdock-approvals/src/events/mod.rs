//! Telling the app what was decided, without ever making a call wait.

mod decision;
mod queue;

pub use self::decision::{DecisionEvent, DecisionSink, Outcome, TracingSink};
pub(crate) use self::queue::Queue;
