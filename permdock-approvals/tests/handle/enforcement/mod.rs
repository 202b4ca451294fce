//! What the handle enforces beyond a yes or a no, on each store and on an injected clock.

/// Runs each named `async fn(Bank)` as two tests, `name::memory` and `name::sqlite`.
macro_rules! on_each_store {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            use crate::enforcement::bank::Bank;

            #[test]
            fn memory() {
                permdock_tests::run_case(async { super::$case(Bank::in_memory()).await });
            }

            #[test]
            fn sqlite() {
                permdock_tests::run_case(async { super::$case(Bank::on_disk().await).await });
            }
        }
    )*};
}

mod activation;
mod answering;
mod bank;
mod events;
mod policy;
mod quotas;
mod several;
mod sinks;
mod spending;
mod support;
