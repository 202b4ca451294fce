//! A call that `permdock-agents` brings to the handle.

use std::convert::Infallible;

use permdock_core::__private::{Arguments, Facts};
use permdock_core::{Args, Denial, Permission, Policy, Subject};

use super::clearance::Clearance;
use super::enforce::{Stop, Transport};
use super::permdock::PermDock;
use super::settle::{Halt, Presented};
use crate::error::ConfigError;
use crate::refusal::Refusal;

/// How the call arrived.
pub struct Attempt<'a> {
    pub adapter: &'static str,
    pub presented: Presented,
    pub arguments: Arguments<'a>,
    pub imposed: Option<Imposed>,
}

/// What rules outside the policy add to it. They can only tighten.
pub enum Imposed {
    Denial(Denial),
    /// The policy must ask, since only it can say whom. If it does not, this is the fix.
    Approval(&'static str),
}

impl Transport for Attempt<'_> {
    type Error = Infallible;

    fn adapter(&self) -> &'static str {
        self.adapter
    }

    fn presented(&self) -> Presented {
        self.presented
    }

    fn may_change(&self) -> Result<(), Infallible> {
        Ok(())
    }

    async fn arguments(&mut self) -> Result<Arguments<'_>, Infallible> {
        Ok(self.arguments)
    }
}

impl<V: Policy> PermDock<V> {
    #[doc(hidden)]
    pub async fn attempt<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
        args: Args<'a, P>,
        mut attempt: Attempt<'_>,
    ) -> Result<Clearance, Refusal> {
        let call = self.call::<P>(subject).with(args);
        let imposed = attempt.imposed.take();
        if let Some(Imposed::Denial(denial)) = imposed {
            // Whom the policy refuses anyway learns nothing of the other rules.
            let facts = self.admit(call, attempt.adapter).await?;
            let halt = Halt::Denied(denial, None);
            return Err(self.halted(call.knowing(&facts), halt, None, attempt.adapter));
        }
        let due = self.prepare(call, Facts::default(), &mut attempt).await;
        let due = due.map_err(|Stop::Refused(refusal)| refusal)?;
        if let (Some(Imposed::Approval(fix)), None) = (imposed, &due.approval) {
            let wiring =
                format!("this call must be approved, but `{}` does not ask; {fix}", P::KEY);
            return Err(ConfigError::Wiring(wiring).into());
        }
        self.finish(call, due, None).await
    }
}
