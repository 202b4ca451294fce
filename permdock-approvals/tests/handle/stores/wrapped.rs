//! A store that differs from the one it wraps in a single way.

use permdock_approvals::evidence::{Head, Link};
use permdock_approvals::store::{
    Charge, Put, Query, Record, Store, StoreError, Wake, Write, Written, async_trait,
};
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::yield_now;

#[derive(Clone)]
pub enum Twist {
    /// Checks the revision, and then overwrites whatever is there by now.
    RacyUpdates,
    /// Checks the count, and then adds to it.
    RacyCharges,
    /// Checks the pending records, and then adds one.
    RacyCap,
    /// Counts before it knows whether the rest can be written.
    ChargesFirst,
    Panics,
    /// Reports each wake once it has been passed on.
    Overheard(UnboundedSender<Option<String>>),
}

#[derive(Clone)]
pub struct Wrapped<S>(pub S, pub Twist);

impl<S: Store> Wrapped<S> {
    async fn revision(&self, record: &Record) -> Result<Option<i64>, StoreError> {
        Ok(self.0.get(&record.id).await?.map(|stored| stored.revision))
    }
}

#[async_trait]
impl<S: Store> Store for Wrapped<S> {
    async fn write(&self, write: Write<'_>) -> Result<Written, StoreError> {
        match (&self.1, write.put, write.charge) {
            (Twist::RacyUpdates, Some(Put { record, cap: None }), _) => {
                if self.revision(record).await? != Some(record.revision - 1) {
                    return Ok(Written::Conflict);
                }
                pause().await;
                let revision = self.revision(record).await?.unwrap() + 1;
                let record = &Record { revision, ..record.clone() };
                self.0.write(Write { put: Some(Put { record, cap: None }), ..write }).await
            }
            (Twist::RacyCharges, None, Some(charge)) => {
                let used = self.0.usage(&charge.counter, charge.resets_at).await?;
                if charge.cap.is_some_and(|cap| used >= cap.into()) {
                    return Ok(Written::Exhausted);
                }
                pause().await;
                let charge = Some(&Charge { cap: None, ..charge.clone() });
                self.0.write(Write { charge, ..write }).await
            }
            (Twist::RacyCap, Some(Put { record, cap: Some(mut cap) }), None) => {
                // A charge that must fail makes this a dry run.
                let never = Charge { counter: "never".to_owned(), resets_at: 0, cap: Some(0) };
                let tried = self.0.write(Write { charge: Some(&never), ..write }).await?;
                if tried != Written::Exhausted {
                    return Ok(tried);
                }
                pause().await;
                cap.pending = u32::MAX;
                self.0.write(Write { put: Some(Put { record, cap: Some(cap) }), ..write }).await
            }
            (Twist::ChargesFirst, Some(_), charge @ Some(_)) => {
                let counted = self.0.write(Write { charge, ..Write::default() }).await?;
                let rest = self.0.write(Write { charge: None, ..write }).await?;
                Ok(if matches!(rest, Written::Done(_)) { counted } else { rest })
            }
            (Twist::Panics, _, Some(_)) => panic!("counters are not written yet"),
            _ => self.0.write(write).await,
        }
    }

    async fn listen(&self, wake: Wake<'_>) {
        let overhear = |id: Option<&str>| {
            wake(id);
            if let Twist::Overheard(heard) = &self.1 {
                _ = heard.send(id.map(str::to_owned));
            }
        };
        self.0.listen(&overhear).await;
    }

    async fn get(&self, id: &str) -> Result<Option<Record>, StoreError> {
        self.0.get(id).await
    }

    async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError> {
        self.0.latest(token).await
    }

    async fn list(&self, query: Query<'_>) -> Result<Vec<Record>, StoreError> {
        self.0.list(query).await
    }

    async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError> {
        self.0.usage(counter, resets_at).await
    }

    async fn heads(&self, after: Option<&Head>, limit: u32) -> Result<Vec<Head>, StoreError> {
        self.0.heads(after, limit).await
    }

    async fn links(
        &self,
        tenant: Option<&str>,
        after: i64,
        limit: u32,
    ) -> Result<Vec<Link>, StoreError> {
        self.0.links(tenant, after, limit).await
    }
}

/// Stands for the round trip between two statements.
async fn pause() {
    for _ in 0..4 {
        yield_now().await;
    }
}
