//! Reads a body within the handle's limits of size and time.

use std::convert::Infallible;

use bytes::Bytes;
use permdock_core::Problem;

use super::exchange::{BodyError, Exchange};
use super::problems::{bad_body, slow_body};
use crate::deadline::within;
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
        let reading = async { Ok::<_, Infallible>(reading.await) };
        let read = within(self.deadline, "the client", reading).await;
        read.map_err(|_| slow_body(self.deadline))?.map_err(|error| bad_body(error, self.bytes))
    }
}
