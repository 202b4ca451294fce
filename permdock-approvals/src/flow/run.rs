//! A checked call, from the handler's other extractors to the handler's end.

use permdock_core::engine::{Answers, Loaded, Outcome, features, has_row, is_timed};
use permdock_core::{Permission, Subject};

use super::arrival::Arrival;
use super::clearance::Clearance;
use super::decide::{Decided, Known};
use super::due::Due;
use super::finish::Commitment;
use super::gather::{Gathering, unit};
use super::loader::Loader;
use super::spend::{Authorized, Grants};
use crate::handle::{PermDock, Refusal};

/// A call that has passed every check, and has spent nothing yet.
pub struct Checked<P: Permission> {
    pub(super) subject: Subject<P::Policy>,
    pub(super) row: Loaded<P>,
    pub(super) input: P::Input,
    /// Boxed, so that a plain call is small on its way through the adapter.
    pub(super) more: Option<Box<More<Loaded<P>>>>,
}

pub(super) struct More<Row> {
    due: Option<Box<Due>>,
    loader: Option<Loader<Row>>,
    /// What a layer further out got for spending the call.
    clearance: Clearance,
}

impl<Row> More<Row> {
    pub(super) fn of(due: Option<Box<Due>>, loader: Option<Loader<Row>>) -> Option<Box<Self>> {
        (due.is_some() || loader.is_some())
            .then(|| Box::new(Self { due, loader, clearance: Clearance::default() }))
    }
}

impl<P: Permission> From<Authorized<P>> for Checked<P> {
    /// A call that a layer further out has checked and spent.
    fn from(Authorized { subject, row, input, clearance, .. }: Authorized<P>) -> Self {
        Self {
            subject,
            row,
            input,
            more: Some(Box::new(More { due: None, loader: None, clearance })),
        }
    }
}

impl<P: Permission> Checked<P> {
    #[inline]
    pub(crate) fn plain(Authorized { subject, row, input, .. }: Authorized<P>) -> Self {
        Self { subject, row, input, more: None }
    }

    /// Whether waiting could change the decision, because it read a row, a fact or the time.
    #[inline]
    pub fn can_go_stale(&self) -> bool {
        let reads_data = const { has_row::<P>() || features::<P>().needs_facts() };
        reads_data || is_timed::<P>(&self.subject)
    }

    /// Whether there is anything to spend or to tell. If not, the handler can just be called.
    #[inline]
    pub fn is_due(&self) -> bool {
        self.more.as_ref().is_some_and(|more| more.due.is_some())
    }

    fn take_loader(&mut self) -> Option<Loader<Loaded<P>>> {
        self.more.as_mut()?.loader.take()
    }

    /// Private, since the grant must not be handed on before what is due has been spent.
    #[inline(always)]
    fn split(self) -> (Authorized<P>, Option<Box<Due>>) {
        let Self { subject, row, input, more } = self;
        let (clearance, due) = more.map(|more| (more.clearance, more.due)).unwrap_or_default();
        (Authorized { subject, row, input, clearance, unspent: None }, due)
    }

    /// Loads the row and decides again, after the caller has kept the call waiting.
    ///
    /// The handler's extractors have taken the body, so no approval can be bound to it any more.
    pub async fn refresh(
        &mut self,
        permdock: &PermDock<P::Policy>,
        mut arrival: Arrival,
    ) -> Result<(), Refusal> {
        let mut answers = Answers::default();
        let loader = self.take_loader();
        let Self { subject, input, .. } = &*self;
        let (loader, adapter) = (loader.as_ref(), arrival.adapter);
        let row = Gathering::<P> { permdock, subject, loader, adapter }.row(&mut answers).await?;
        let call = permdock.call_on::<P>(subject, &row, Some(input));
        let unbindable = async { Err(Refusal::Changed) };
        let Decided::Due(due) =
            permdock.decide(call, answers.into(), &mut arrival, unbindable).await?
        else {
            return Err(Refusal::Changed);
        };
        (self.row, self.more) = (row, More::of(Some(due), None));
        Ok(())
    }

    /// A future that decides the call again on the row as it then is, and spends nothing. It is for
    /// a layer, which has to hand the grant over before the body has ended. So it takes a second
    /// `subject`, and the call has no declared input.
    pub fn confirmation(
        &mut self,
        permdock: PermDock<P::Policy>,
        subject: Subject<P::Policy>,
        adapter: &'static str,
    ) -> impl Future<Output = Result<(), Refusal>> + use<P> {
        let loader = self.take_loader();
        async move {
            let (permdock, subject, mut answers) = (&permdock, &subject, Answers::default());
            let gathering = Gathering::<P> { permdock, subject, loader: loader.as_ref(), adapter };
            let row = gathering.row(&mut answers).await?;
            let input = unit();
            let call = permdock.call_on::<P>(subject, &row, input.as_ref());
            let mut known = Known::from(answers);
            // The call has been counted, and must not be refused for its own count.
            known.facts.is_counted = true;
            let evaluation = permdock.evaluate(call, &mut known).await?;
            match evaluation.outcome {
                Outcome::Granted => Ok(()),
                Outcome::Denied => Err(permdock.deny(&evaluation, adapter)),
                Outcome::ApprovalRequired => Err(Refusal::Changed),
            }
        }
    }

    /// The grant of a call that is not [due](Self::is_due).
    #[inline(always)]
    pub fn into_granted(self) -> Result<Authorized<P>, Self> {
        if self.is_due() { Err(self) } else { Ok(self.split().0) }
    }

    /// Spends in the store, and gives the grant. Spending an approval makes the `commitment`.
    pub async fn spend(self, commitment: Option<&Commitment>) -> Result<Authorized<P>, Refusal> {
        let (mut authorized, due) = self.split();
        if let Some(due) = due {
            commitment.into_iter().for_each(|commitment| due.commit_to(commitment));
            authorized.clearance = due.spend(None).await?.pop().unwrap_or_default();
        }
        Ok(authorized)
    }

    /// Spends, and then runs the handler. One that `consumes` spends for itself, and if it has
    /// `succeeded` without doing so, the call is spent then.
    pub async fn run<Work: Future>(
        self,
        commitment: &Commitment,
        consumes: bool,
        handler: impl FnOnce(Authorized<P>) -> Work,
        succeeded: impl FnOnce(&Work::Output, bool) -> bool,
    ) -> Result<Work::Output, Refusal> {
        match self.split() {
            (authorized, None) => Ok(handler(authorized).await),
            (Authorized { subject, row, input, .. }, Some(due)) => {
                let handler = |mut grants: Grants| handler(grants.next(subject, row, input));
                due.run(commitment, consumes, handler, succeeded).await
            }
        }
    }
}

/// Whether a check of `P` can write to the store, so that a request must not pass it twice.
pub const fn may_spend<P: Permission>() -> bool {
    let has = features::<P>();
    has.approvals || has.tenant_rules || has.quotas || has.glass || P::ELEVATION.is_some()
}
