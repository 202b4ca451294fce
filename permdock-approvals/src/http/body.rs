//! Reads a body within the handle's limits of size and time.

use std::pin::pin;

use bytes::Bytes;
use permdock_core::Problem;
use tokio::time::timeout;

use super::exchange::{BodyError, Exchange};
use super::problems::{bad_body, slow_body};
use crate::deadline::at_once;
use crate::http_settings::BodyLimits;

pub(super) fn announced_length(exchange: &impl Exchange) -> Option<u64> {
    str::from_utf8(exchange.header("content-length")?).ok()?.parse().ok()
}

impl BodyLimits {
    /// Awaits `reading` within the deadline. A `Content-Length` over the limit is refused before
    /// any of the body is read.
    pub(super) async fn read(
        self,
        announced: Option<u64>,
        reading: impl Future<Output = Result<Bytes, BodyError>>,
    ) -> Result<Bytes, Box<Problem>> {
        if announced.is_some_and(|length| length > self.bytes as u64) {
            return Err(bad_body(BodyError::TooLarge, self.bytes));
        }
        // Not `within`, which would count a slow client as an outage.
        let mut reading = pin!(reading);
        let read = match at_once(reading.as_mut()).await {
            Some(read) => read,
            None => Box::pin(timeout(self.deadline, reading))
                .await
                .map_err(|_| slow_body(self.deadline))?,
        };
        read.map_err(|error| bad_body(error, self.bytes))
    }
}
