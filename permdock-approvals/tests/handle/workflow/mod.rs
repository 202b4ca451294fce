//! Stages, kinds of approver, tenants' rules and the upkeep of requests, against every store.

/// Runs each named `async fn(World)` once for every store.
macro_rules! on_every_store {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            use $crate::workflow::world::World;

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

mod approvers;
mod model;
mod plans;
mod policy;
mod stages;
mod tenant_rules;
mod upkeep;
mod withdrawing;
mod world;
