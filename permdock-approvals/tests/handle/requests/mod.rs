//! The life of an approval request, as a background job sees it, against every store.

/// Runs each named `async fn(World)` once for every store.
macro_rules! on_every_store {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            use $crate::requests::world::World;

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

mod damage;
mod lifecycle;
mod listing;
mod outages;
mod policy;
mod races;
mod sqlite;
mod stages;
mod time;
mod verdicts;
mod world;
