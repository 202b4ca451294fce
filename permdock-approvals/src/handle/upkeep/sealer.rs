//! Moves each tenant's entries from the journal to its chain.

use std::sync::Arc;

use tokio::task::JoinSet;
use tracing::instrument::WithSubscriber;

use crate::error::Outage;
use crate::evidence::{Head, Stretch};
use crate::handle::ledger::{Ledger, failed};
use crate::store::Unsealed;

const ENTRIES_AT_ONCE: u32 = 500;
const TENANTS_AT_ONCE: usize = 4;

impl Ledger {
    /// Seals all that this instance can. A tenant that fails does not stop the others.
    pub(super) async fn seal(self: &Arc<Self>) -> Result<(), Outage> {
        let (mut sealing, mut result) = (JoinSet::new(), Ok(()));
        loop {
            // Each tenant gets one batch in a pass, so that a long journal holds up no other.
            let mut tenants = self.in_time(self.store()?.unsealed_tenants()).await?.into_iter();
            let mut has_more = false;
            loop {
                for tenant in tenants.by_ref().take(TENANTS_AT_ONCE - sealing.len()) {
                    sealing.spawn(Arc::clone(self).seal_batch(tenant).with_current_subscriber());
                }
                match sealing.join_next().await.map(|ended| ended.map_err(failed).flatten()) {
                    Some(Ok(is_full)) => has_more |= is_full,
                    Some(Err(outage)) => result = Err(outage),
                    None => break,
                }
            }
            if !has_more {
                return result;
            }
        }
    }

    /// The oldest entries, and whether there may be more. It reaches past those that only another
    /// key can seal, since no instance may ever come with that key.
    async fn next_batch(&self, tenant: Option<&str>) -> Result<(Vec<Unsealed>, bool), Outage> {
        let mut limit = ENTRIES_AT_ONCE;
        loop {
            let entries = self.in_time(self.store()?.unsealed(tenant, limit)).await?;
            let is_foreign = |it: &&Unsealed| self.lacks_key_for(&self.proof_offered_by(&it.entry));
            let foreign = entries.iter().filter(is_foreign).count();
            if foreign > 0 && self.keys.is_some() {
                let cause = "it is signed with a key that this instance lacks";
                self.report(&format!("the unsealed evidence of tenant {tenant:?}"), &cause);
            }
            let is_full = entries.len() == limit as usize;
            if !is_full || foreign <= entries.len() / 2 {
                return Ok((entries, is_full));
            }
            limit = limit.saturating_mul(2);
        }
    }

    /// Says whether it may have left some that it could seal.
    async fn seal_batch(self: Arc<Self>, tenant: Option<String>) -> Result<bool, Outage> {
        let (store, name) = (self.store()?, tenant.as_deref());
        // The head comes first. If it has not moved by the write, nobody has sealed these entries.
        let head = self.in_time(store.head(name)).await?;
        let (unsealed, is_full) = self.next_batch(name).await?;
        let head = head.unwrap_or_else(|| Head { tenant: tenant.clone(), ..Head::default() });
        let stretch = match self.keys {
            None => Stretch::after(head, unsealed, None),
            // Checking a batch of signatures takes too long for a thread that serves calls.
            Some(_) => {
                let ledger = Arc::clone(&self);
                let checking = move || Stretch::after(head, unsealed, ledger.keys.as_ref());
                tokio::task::spawn_blocking(checking).await.map_err(failed)?
            }
        };
        let Some(stretch) = stretch else { return Ok(false) };
        if !self.in_time(store.seal(stretch.sealing())).await? {
            // Whoever came first may have read fewer entries.
            let length = self.in_time(store.head(name)).await?.map_or(0, |head| head.length);
            return Ok(length > stretch.sealing().follows());
        }
        if stretch.rejected > 0 {
            tracing::error!(
                ?tenant,
                entries = stretch.rejected,
                "PermDock found evidence that no holder of the signing key wrote; it is forged, or an instance lacks the key"
            );
        }
        Ok(is_full)
    }
}
