//! Creating the tables, and refusing those of another release.

macro_rules! on {
    ($module:ident, $database:ident, $store:ident, $pool:ident $(, #[$ignore:meta])?) => {
        mod $module {
            use permdock_approvals::store::{StoreError, $store};
            use sqlx::{AssertSqlSafe, Executor, $pool};

            use crate::stores::bank::*;
            use permdock_tests::database::$database;

            #[tokio::test(flavor = "multi_thread")]
            $(#[$ignore])?
            async fn instances_that_start_together_migrate_once() {
                let database = $database::create().await;
                let opened = together(8, |_| {
                    let url = database.url.clone();
                    async move { $store::open(&url).await.map(drop) }
                });
                opened.await.into_iter().for_each(Result::unwrap);
                let pool = $pool::connect(&database.url).await.unwrap();
                let versions = sqlx::query_scalar("SELECT COUNT(*) FROM permdock_migrations");
                let versions: i64 = versions.fetch_one(&pool).await.unwrap();
                assert_eq!(versions, $store::migrations().len() as i64);
            }

            #[tokio::test]
            $(#[$ignore])?
            async fn a_newer_schema_is_refused() {
                let database = $database::create().await;
                let pool = $pool::connect(&database.url).await.unwrap();
                $store::new(pool.clone()).await.unwrap();
                pool.execute("INSERT INTO permdock_migrations VALUES (999)").await.unwrap();
                for opened in [$store::new(pool.clone()).await, $store::migrated(pool).await] {
                    let refused = matches!(opened, Err(StoreError::NewerSchema { found: 999, .. }));
                    assert!(refused, "{opened:?}");
                }
            }

            #[tokio::test]
            $(#[$ignore])?
            async fn a_team_can_run_the_migrations_itself() {
                let database = $database::create().await;
                let pool = $pool::connect(&database.url).await.unwrap();
                let early = $store::migrated(pool.clone()).await;
                assert!(matches!(early, Err(StoreError::OlderSchema { found: 0, .. })), "{early:?}");
                assert!(pool.execute("SELECT 1 FROM permdock_migrations").await.is_err());

                for script in $store::migrations() {
                    pool.execute(AssertSqlSafe(script)).await.unwrap();
                }
                let request = approved(&bank($store::migrated(pool.clone()).await.unwrap()), 5).await;
                let migrating = bank($store::new(pool).await.unwrap());
                migrating.resume(&teller(), money::Send, &5, request.token).await.unwrap();
            }
        }
    };
}

on!(sqlite, SqliteFile, SqliteStore, SqlitePool);
on!(postgres, PostgresDatabase, PostgresStore, PgPool, #[ignore = "needs PERMDOCK_POSTGRES_URL"]);
