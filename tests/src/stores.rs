//! For stores that wrap another, and for reading what any store holds.

use std::time::Duration;

use permdock_approvals::evidence::{self, SigningKey};
use permdock_approvals::store::Store;
use serde_json::Value;

/// Implements `Store` for a type with a store in its field `inner`. The methods for the
/// journal and the outbox go straight to that store, and the caller gives the others.
#[macro_export]
macro_rules! store_over_inner {
    ($store:ident $(<$inner:ident>)?, $($own:tt)*) => {
        const _: () = {
            use permdock_approvals::evidence::{Head, Link};
            use permdock_approvals::store::{Backlog, Delivery, Round, Sealing, Unsealed};

            type Answer<T> = Result<T, permdock_approvals::store::StoreError>;

            #[permdock_approvals::async_trait]
            impl$(<$inner: Store>)? Store for $store$(<$inner>)? {
                $($own)*

                async fn head(&self, tenant: Option<&str>) -> Answer<Option<Head>> {
                    self.inner.head(tenant).await
                }
                async fn heads(&self, after: Option<&Head>, limit: u32) -> Answer<Vec<Head>> {
                    self.inner.heads(after, limit).await
                }
                async fn links(&self, tenant: Option<&str>, after: i64, limit: u32) -> Answer<Vec<Link>> {
                    self.inner.links(tenant, after, limit).await
                }
                async fn unsealed_tenants(&self) -> Answer<Vec<Option<String>>> {
                    self.inner.unsealed_tenants().await
                }
                async fn unsealed(&self, tenant: Option<&str>, limit: u32) -> Answer<Vec<Unsealed>> {
                    self.inner.unsealed(tenant, limit).await
                }
                async fn seal(&self, sealing: Sealing<'_>) -> Answer<bool> {
                    self.inner.seal(sealing).await
                }
                async fn subscribe(&self, notifier: &str, until: i64) -> Answer<()> {
                    self.inner.subscribe(notifier, until).await
                }
                async fn deliver(&self, round: Round<'_>) -> Answer<Vec<Delivery>> {
                    self.inner.deliver(round).await
                }
                async fn redeliver(&self) -> Answer<u64> {
                    self.inner.redeliver().await
                }
                async fn discard_deliveries(&self, by: i64, now: i64) -> Answer<()> {
                    self.inner.discard_deliveries(by, now).await
                }
                async fn backlog(&self) -> Answer<Backlog> {
                    self.inner.backlog().await
                }
            }
        };
    };
}

/// A private key in PEM. Each letter from `A` to `P` gives another.
pub fn pem(letter: char) -> String {
    let seed = letter.to_string().repeat(43);
    format!("-----BEGIN PRIVATE KEY-----\nMC4CAQAwBQYDK2VwBCIEI{seed}\n-----END PRIVATE KEY-----\n")
}

pub fn key(letter: char) -> SigningKey {
    SigningKey::from_pem(&pem(letter)).unwrap()
}

/// Waits for work that happens in the background, and fails if it never does.
pub async fn until(what: &str, mut has_happened: impl AsyncFnMut() -> bool) {
    for _ in 0..3_000 {
        if has_happened().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("{what} did not happen");
}

/// All of a store's evidence, as a file.
pub async fn export(store: &dyn Store) -> Vec<u8> {
    let mut export = Vec::new();
    evidence::export(store, |_| true, &mut export, |_| {}).await.unwrap();
    export
}

/// Every entry of evidence, sealed or not, from an export that verifies.
pub async fn entries(store: &dyn Store) -> Vec<Value> {
    let export = export(store).await;
    evidence::verify(export.as_slice(), None, |_| {}).unwrap();
    let lines = serde_json::Deserializer::from_slice(&export).into_iter::<Value>();
    let entry =
        |line: Value| line.pointer("/record/entry").or(line.pointer("/unsealed/entry")).cloned();
    lines.map(Result::unwrap).filter_map(entry).collect()
}
