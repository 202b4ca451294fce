//! An HTTP request as the handle sees it.

use permdock_core::__private::Arguments;

use super::arguments::{BodyHead, Extras, RowId, address, drop_row_id, presented, target_extras};
use super::exchange::Exchange;
use super::problems::{self, Refused};
use crate::handle::BodyLimits;
use crate::handle::{Presented, Stop, Transport};

pub(super) struct Http<'a, X> {
    pub(super) exchange: &'a mut X,
    /// The declared input in canonical form, as it was sent.
    pub(super) sent: Option<Vec<u8>>,
    pub(super) row_id: Option<RowId>,
    pub(super) limits: BodyLimits,
    pub(super) extras: Extras,
    pub(super) address: String,
}

impl<X: Exchange> Transport for Http<'_, X> {
    type Error = Refused;

    fn adapter(&self) -> &'static str {
        X::ADAPTER
    }

    fn presented(&self) -> Presented {
        presented(self.exchange)
    }

    fn may_change(&self) -> Result<(), Refused> {
        refuse_head(self.exchange.method())
    }

    async fn arguments(&mut self) -> Result<Arguments<'_>, Refused> {
        self.extras = target_extras(self.exchange).await?;
        self.address = address(self.exchange);
        drop_row_id(&mut self.extras, self.row_id.as_ref());
        if self.sent.is_none() {
            let head = BodyHead::of(self.exchange);
            self.extras
                .extend(head.extras(self.limits, self.exchange.body(self.limits.bytes)).await?);
        }
        Ok(Arguments {
            input: self.sent.as_deref(),
            extras: &self.extras,
            address: Some(&self.address),
            has_secret: false,
        })
    }
}

pub(super) fn refuse_head(method: &str) -> Result<(), Refused> {
    if method == "HEAD" {
        return Err(problems::forbidden(
            "This call needs an approval or a quota, which HEAD neither asks for nor spends; use GET.",
        ));
    }
    Ok(())
}

pub(super) fn stopped(stop: Stop<Refused>, challenge: &str) -> Refused {
    match stop {
        Stop::Refused(refusal) => problems::refusal(refusal, challenge),
        Stop::Transport(problem) => problem,
    }
}
