//! How a call arrived: all that the flow needs beside its subject, row and input.

use std::any::Any;

use permdock_core::engine::Arguments;
use permdock_core::{Denial, Token};

use super::waiting::noting_wait;
use crate::handle::Refusal;

/// Turns a permission's input into another value of the same type.
pub(super) type Reshape = fn(&dyn Any) -> Option<Box<dyn Any>>;

/// What an interface says of one call.
pub struct Arrival {
    /// Names the interface in requests and events, such as `axum`.
    pub adapter: &'static str,
    /// The refusal of a call that would ask or spend, if this way of calling must not.
    pub read_only: Option<fn() -> Refusal>,
    /// The declared input in canonical form, if it was read from text.
    pub sent: Option<Vec<u8>>,
    /// Gives the input as release 0.1 bound it, where that differs. No condition reads that form.
    pub former_input: Option<Reshape>,
    /// What rules outside the policy say of the call.
    pub imposed: Option<Imposed>,
    /// Reading it may mean waiting for a body, so it can be left until the call needs approval.
    pub envelope: Option<Envelope>,
}

impl Arrival {
    /// A call through `adapter`, of which nothing else is known yet.
    #[inline]
    pub fn through(adapter: &'static str) -> Self {
        Self {
            adapter,
            read_only: None,
            sent: None,
            former_input: None,
            imposed: None,
            envelope: None,
        }
    }

    /// Fails if the call asks or spends, and this way of calling must not.
    pub(super) fn refuse_if_read_only(&self, asks_or_spends: bool) -> Result<(), Refusal> {
        self.read_only.filter(|_| asks_or_spends).map_or(Ok(()), |refusal| Err(refusal()))
    }

    /// Awaits `reading` unless the envelope is here already. Gives `None` if the caller kept it
    /// waiting, so that the call must be decided again.
    pub(super) async fn open(
        &mut self,
        reading: impl Future<Output = Result<Envelope, Refusal>>,
    ) -> Result<Option<(&Envelope, &Self)>, Refusal> {
        if self.envelope.is_none() {
            let (envelope, waited) = noting_wait(reading).await;
            self.envelope = Some(envelope?);
            if waited {
                return Ok(None);
            }
        }
        Ok(self.envelope.as_ref().map(|envelope| (envelope, &*self)))
    }

    /// A call that adds nothing to its token.
    #[inline]
    pub fn presenting(adapter: &'static str, presented: Presented) -> Self {
        Self {
            envelope: Some(Envelope { presented, ..Envelope::default() }),
            ..Self::through(adapter)
        }
    }
}

/// Names and values that a token binds. A plain call has none, and so the same token as in process.
pub type Extras = Vec<(String, Vec<u8>)>;

/// What only a call that needs approval is asked for.
#[derive(Clone, Debug, Default)]
pub struct Envelope {
    /// The token that came with the call.
    pub presented: Presented,
    /// Whatever the handler could read beside the declared input.
    pub extras: Extras,
    /// The extras as release 0.1 bound them, where that differs, so that its tokens still resume.
    pub former_extras: Option<Extras>,
    /// The path and query, for approvers.
    pub address: Option<String>,
    /// Whether the call holds a secret that approvers are not shown.
    pub has_secret: bool,
    /// Whether it is a tool call that came through a gate.
    pub is_gated: bool,
}

impl Envelope {
    pub(super) fn arguments<'a>(&'a self, sent: Option<&'a [u8]>) -> Arguments<'a> {
        let Self { ref extras, ref address, has_secret, is_gated, .. } = *self;
        Arguments { input: sent, extras, address: address.as_deref(), has_secret, is_gated }
    }
}

/// What the caller offers as the call's token.
#[derive(Clone, Copy, Debug, Default)]
pub enum Presented {
    /// It asks, and spends nothing.
    #[default]
    Nothing,
    /// It resumes.
    Token(Token),
    /// It sent something that is no token.
    Garbage,
    /// It cannot carry a token, so the call resumes if it is approved, and otherwise asks.
    Itself,
}

/// What rules outside the policy add to it. They can only tighten.
pub enum Imposed {
    /// The call is denied, whatever the policy says.
    Denial(Denial),
    /// The call must be approved. Only the policy can name approvers, so a policy that would grant
    /// the call outright is a mistake, and this text says how to mend it.
    Approval(&'static str),
}
