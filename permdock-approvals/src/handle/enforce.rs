//! The one path of an enforced call: facts, decision, store, event.

use std::convert::Infallible;

use permdock_core::__private::{
    Arguments, Call, Evaluation, Facts, Outcome, features, has_grant_terms, outcome, propose,
};
use permdock_core::{Args, Denial, Permission, Policy, Subject, Token};

use super::clearance::Clearance;
use super::ledger::Via;
use super::permdock::PermDock;
use super::settle::{Halt, Presented};
use crate::error::{ConfigError, Outage};
use crate::refusal::{Denied, Refusal};
use crate::request::{Request, RequestId};
use crate::store::Charge;

/// How a call arrived. Neither question is asked of a call that changes nothing in the store.
pub(crate) trait Transport {
    type Error;

    fn adapter(&self) -> &'static str;
    fn presented(&self) -> Presented;
    /// Fails if this way of calling may not ask or spend.
    fn may_change(&self) -> Result<(), Self::Error>;
    /// What it adds to the token.
    fn arguments(&mut self) -> impl Future<Output = Result<Arguments<'_>, Self::Error>>;
}

/// What an allowed call must spend before it runs.
pub(crate) struct Due {
    facts: Facts,
    pub(super) approval: Option<Request>,
    charge: Option<Charge>,
    adapter: &'static str,
}

pub(crate) enum Stop<E> {
    Refused(Refusal),
    Transport(E),
}

impl<E, T: Into<Refusal>> From<T> for Stop<E> {
    fn from(refusal: T) -> Self {
        Self::Refused(refusal.into())
    }
}

/// A call in process.
impl Transport for Presented {
    type Error = Infallible;

    fn adapter(&self) -> &'static str {
        "direct"
    }

    fn presented(&self) -> Presented {
        *self
    }

    fn may_change(&self) -> Result<(), Infallible> {
        Ok(())
    }

    async fn arguments(&mut self) -> Result<Arguments<'_>, Infallible> {
        Ok(Arguments::default())
    }
}

impl<V: Policy> PermDock<V> {
    /// Decides a call, spends its quota, and asks for approval if it needs one. Run it only on `Ok`.
    ///
    /// Asking again returns the same request, and never spends it: that takes [`resume`](Self::resume).
    pub async fn enforce<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
        _permission: P,
        args: Args<'a, P>,
    ) -> Result<Clearance, Refusal> {
        self.in_process(self.call::<P>(subject).with(args), Presented::Nothing).await
    }

    /// Decides the call again, compares it with `token`, and spends its approval, at most once.
    ///
    /// A refusal leaves the approval unspent. If the call needs no approval, the token is ignored.
    pub async fn resume<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
        _permission: P,
        args: Args<'a, P>,
        token: Token,
    ) -> Result<Clearance, Refusal> {
        self.in_process(self.call::<P>(subject).with(args), Presented::Token(token)).await
    }

    async fn in_process<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        mut presented: Presented,
    ) -> Result<Clearance, Refusal> {
        if self.clears_at_once(call) {
            return Ok(Clearance::default());
        }
        self.judge(call, Facts::default(), &mut presented)
            .await
            .map_err(|Stop::Refused(refusal)| refusal)
    }

    /// A call without its data yet, on this handle's clock.
    #[inline]
    pub(crate) fn call<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
    ) -> Call<'a, P> {
        Call::bare(subject, || self.shared.ledger.now().as_second())
    }

    /// Whether [`judge`](Self::judge) would grant the call with nothing to load, spend or tell.
    #[inline]
    pub(crate) fn clears_at_once<P: Permission<Policy = V>>(&self, call: Call<'_, P>) -> bool {
        let plain = const { !has_grant_terms::<P>() && !features::<P>().needs_facts() };
        plain && self.shared.sinks.is_empty() && outcome(call) == Outcome::Granted
    }

    /// Refuses a caller whom no allow could match, before the input is read.
    pub(crate) async fn admit<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        adapter: &'static str,
    ) -> Result<Facts, Refusal> {
        let mut facts = Facts::default();
        if const { features::<P>().stored_relations } {
            self.complete(call, &mut facts).await?;
        }
        let call = call.knowing(&facts);
        if Evaluation::of(call).could_allow() { Ok(facts) } else { Err(self.deny(call, adapter)) }
    }

    pub(crate) async fn judge<P: Permission<Policy = V>, T: Transport>(
        &self,
        call: Call<'_, P>,
        facts: Facts,
        transport: &mut T,
    ) -> Result<Clearance, Stop<T::Error>> {
        let due = self.prepare(call, facts, transport).await?;
        Ok(self.finish(call, due, None).await?)
    }

    /// All of a judgement that comes before spending.
    pub(crate) async fn prepare<P: Permission<Policy = V>, T: Transport>(
        &self,
        call: Call<'_, P>,
        mut facts: Facts,
        transport: &mut T,
    ) -> Result<Due, Stop<T::Error>> {
        if const { features::<P>().needs_facts() } {
            self.complete(call, &mut facts).await?;
        }
        let (call, adapter) = (call.knowing(&facts), transport.adapter());
        let decided = outcome(call);
        if decided == Outcome::Denied {
            return Err(self.deny(call, adapter).into());
        }
        let charge = const { features::<P>().quotas }.then(|| charge(call)).flatten();
        if charge.is_some() || decided == Outcome::ApprovalRequired {
            transport.may_change().map_err(Stop::Transport)?;
        }
        let mut approval = None;
        if decided == Outcome::ApprovalRequired {
            let presented = transport.presented();
            let arguments = transport.arguments().await.map_err(Stop::Transport)?;
            let mut proposal = propose(&Evaluation::of(call), arguments).map_err(|cause| {
                ConfigError::Wiring(format!("`{}` needs approval, but {cause}", P::KEY))
            })?;
            proposal.ttl = proposal.ttl.min(self.window);
            let found = self.shared.approval(&proposal, presented, adapter).await;
            approval =
                Some(found.map_err(|halt| self.halted(call, halt, Some(proposal.token), adapter))?);
        }
        Ok(Due { facts, approval, charge, adapter })
    }

    pub(crate) async fn finish<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        due: Due,
        via: Via<'_>,
    ) -> Result<Clearance, Refusal> {
        let Due { facts, approval, charge, adapter } = due;
        let (call, (request, token)) = (
            call.knowing(&facts),
            approval.as_ref().map(|request| (request.id, request.token)).unzip(),
        );
        let spent = self.shared.spend(approval, charge.as_ref(), via).await;
        let clearance = Clearance::of(
            call,
            request,
            spent.map_err(|halt| self.halted(call, halt, token, adapter))?,
        );
        self.shared.announce(call, Ok(&clearance), token, adapter);
        Ok(clearance)
    }

    /// `token` is the call's, if it needs approval.
    pub(super) fn halted<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        halt: Halt,
        token: Option<Token>,
        adapter: &'static str,
    ) -> Refusal {
        let refusal = match halt {
            Halt::Denied(denial, request) => self.refusal(call, Some(denial), request),
            Halt::Exhausted => self.refusal(
                call,
                Evaluation::of(call).grant.metered.map(|metered| metered.exhausted()),
                None,
            ),
            Halt::Refused(refusal) => refusal,
        };
        self.shared.announce(call, Err(&refusal), token, adapter);
        refusal
    }

    async fn complete<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        facts: &mut Facts,
    ) -> Result<(), Outage> {
        self.shared
            .load(call.subject, facts, |facts| vec![Evaluation::of(call.knowing(facts)).wanted()])
            .await
    }

    /// The policy's own denial.
    #[cold]
    pub(crate) fn deny<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        adapter: &'static str,
    ) -> Refusal {
        let refusal = self.refusal(call, None, None);
        self.shared.announce(call, Err(&refusal), None, adapter);
        refusal
    }

    fn refusal<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        denial: Option<Denial>,
        request: Option<RequestId>,
    ) -> Refusal {
        Refusal::Denied(Denied::new(
            Evaluation::of(call).refused(denial),
            request,
            call.subject.principal().is_none(),
            call.now(),
        ))
    }
}

fn charge<P: Permission>(call: Call<'_, P>) -> Option<Charge> {
    let permdock_core::__private::Metered { limit, counter, .. } =
        Evaluation::of(call).grant.metered?;
    Some(Charge {
        counter: counter.key,
        resets_at: counter.resets_at,
        cap: (!limit.soft).then_some(limit.count),
    })
}
