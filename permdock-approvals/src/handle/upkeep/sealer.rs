//! Moves each tenant's entries from the journal to its chain.

use std::sync::Arc;

use tokio::task::JoinSet;
use tracing::instrument::WithSubscriber;

use crate::error::Outage;
use crate::evidence::{Head, Stretch};
use crate::handle::ledger::{Ledger, failed};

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

    /// Says whether it may have left some that it could seal.
    async fn seal_batch(self: Arc<Self>, tenant: Option<String>) -> Result<bool, Outage> {
        let (store, name) = (self.store()?, tenant.as_deref());
        // The head comes first. If it has not moved by the write, nobody has sealed these entries.
        let head = self.in_time(store.head(name)).await?;
        let unsealed = self.in_time(store.unsealed(name, ENTRIES_AT_ONCE)).await?;
        let is_full = unsealed.len() == ENTRIES_AT_ONCE as usize;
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
