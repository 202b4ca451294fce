//! The handle and its stores, as an app calls them without a web framework.
#![cfg(test)]

/// Runs each named `async fn(World)` once for every store, with the caller's own `World`.
macro_rules! on_every_store {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            use super::World;

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn memory() {
                super::$case(World::in_memory()).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn sqlite() {
                super::$case(World::on_sqlite().await).await;
            }
        }
    )*};
}

mod enforcement;
mod journal;
mod notifications;
mod relations;
mod requests;
mod stores;
mod test_support;
mod workflow;
