//! A store that differs from the one it wraps in a single way.

use permdock_approvals::store::{
    Charge, Put, Query, Record, Store, StoreError, Wake, Write, Written,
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
pub struct Wrapped<S> {
    pub inner: S,
    pub twist: Twist,
}

impl<S: Store> Wrapped<S> {
    async fn revision(&self, record: &Record) -> Result<Option<i64>, StoreError> {
        Ok(self.inner.get(&record.id).await?.map(|stored| stored.revision))
    }
}

permdock_tests::store_over_inner! {
    Wrapped<S>,

    async fn write(&self, write: Write<'_>) -> Result<Written, StoreError> {
        match (&self.twist, write.put, write.charges) {
            (Twist::RacyUpdates, Some(Put { record, cap: None }), _) => {
                if self.revision(record).await? != Some(record.revision - 1) {
                    return Ok(Written::Conflict);
                }
                pause().await;
                let revision = self.revision(record).await?.unwrap() + 1;
                let record = &Record { revision, ..record.clone() };
                self.inner.write(Write { put: Some(Put { record, cap: None }), ..write }).await
            }
            (Twist::RacyCharges, None, [charge]) => {
                let used = self.inner.usage(&charge.counter, charge.resets_at).await?;
                if charge.cap.is_some_and(|cap| used + u64::from(charge.calls) > cap.into()) {
                    return Ok(Written::Exhausted);
                }
                pause().await;
                let charges = &[Charge { cap: None, ..charge.clone() }];
                self.inner.write(Write { charges, ..write }).await
            }
            (Twist::RacyCap, Some(Put { record, cap: Some(mut cap) }), []) => {
                // A charge that must fail makes this a dry run.
                let never = Charge { counter: "never".to_owned(), calls: 1, resets_at: 0, cap: Some(0) };
                let tried = self.inner.write(Write { charges: &[never], ..write }).await?;
                if tried != Written::Exhausted {
                    return Ok(tried);
                }
                pause().await;
                cap.pending = u32::MAX;
                self.inner.write(Write { put: Some(Put { record, cap: Some(cap) }), ..write }).await
            }
            (Twist::ChargesFirst, Some(_), charges @ [_, ..]) => {
                let counted = self.inner.write(Write { charges, ..Write::default() }).await?;
                let rest = self.inner.write(Write { charges: &[], ..write }).await?;
                Ok(if matches!(rest, Written::Done(_)) { counted } else { rest })
            }
            (Twist::Panics, _, [_, ..]) => panic!("counters are not written yet"),
            _ => self.inner.write(write).await,
        }
    }

    async fn listen(&self, wake: Wake<'_>) {
        let overhear = |id: Option<&str>| {
            wake(id);
            if let Twist::Overheard(heard) = &self.twist {
                _ = heard.send(id.map(str::to_owned));
            }
        };
        self.inner.listen(&overhear).await;
    }

    async fn get(&self, id: &str) -> Result<Option<Record>, StoreError> {
        self.inner.get(id).await
    }

    async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError> {
        self.inner.latest(token).await
    }

    async fn list(&self, query: Query<'_>) -> Result<Vec<Record>, StoreError> {
        self.inner.list(query).await
    }

    async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError> {
        self.inner.usage(counter, resets_at).await
    }
}

/// Stands for the round trip between two statements.
async fn pause() {
    for _ in 0..4 {
        yield_now().await;
    }
}
