//! What happens after a write: sealing, delivering and erasing, and noticing what was forged.

/// Runs each named `async fn(Site)` once for every store.
macro_rules! on_every_site {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            use permdock_tests::run_case;

            use $crate::journal::site::Site;

            #[test]
            fn memory() {
                run_case(super::$case(Site::in_memory()));
            }

            #[test]
            fn sqlite() {
                run_case(async { super::$case(Site::on_sqlite().await).await });
            }

            #[test]
            #[ignore = "needs PERMDOCK_POSTGRES_URL"]
            fn postgres() {
                run_case(async { super::$case(Site::on_postgres().await).await });
            }
        }
    )*};
}

mod delivery;
mod first_release;
mod forgery;
mod operating;
mod sealing;
mod site;
