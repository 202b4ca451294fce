//! An approval, its quota and its evidence commit or roll back with the caller's own write.

macro_rules! on {
    ($module:ident, $database:ident, $store:ident, $pool:ident $(, #[$ignore:meta])?) => {
        mod $module {
            use permdock_approvals::{Clearance, Refusal, Status, $store};
            use permdock_core::{Reason, Token};
            use sqlx::{Executor, $pool};

            use crate::stores::bank::*;
            use permdock_tests::database::$database;

            const PAY: &str = "INSERT INTO payments VALUES (1)";

            async fn open() -> ($database, $store, $pool) {
                sqlx::any::install_default_drivers();
                let database = $database::create().await;
                let store = $store::open(&database.url).await.unwrap();
                let pool = $pool::connect(&database.url).await.unwrap();
                pool.execute("CREATE TABLE payments (amount BIGINT)").await.unwrap();
                (database, store, pool)
            }

            async fn payments(pool: &$pool) -> usize {
                pool.fetch_all("SELECT amount FROM payments").await.unwrap().len()
            }

            /// Commits even after a refusal, which must have left nothing behind.
            async fn pay(bank: Bank, pool: $pool, amount: u64, token: Token) -> Result<Clearance, Refusal> {
                let tess = teller();
                let claim = bank.claim(&tess, money::Send, &amount, Some(token)).await?;
                let mut transaction = pool.begin().await.unwrap();
                let consumed = claim.consume(&mut transaction).await;
                if consumed.is_ok() {
                    transaction.execute(PAY).await.unwrap();
                }
                transaction.commit().await.unwrap();
                consumed
            }

            #[tokio::test]
            $(#[$ignore])?
            async fn several_checks_roll_back_and_commit_together() {
                let (_database, store, pool) = open().await;
                let (bank, tess) = (bank(store), teller());
                let checks = [&5, &6].map(|amount| permdock_core::Check::new(money::Send, amount));
                let Err(Refusal::ApprovalRequired(request)) = bank.enforce_all(&tess, &checks).await else {
                    panic!("it did not ask");
                };
                bank.approve(&manager(0), request.id, None).await.unwrap();
                for commits in [false, true] {
                    let claim = bank.claim_all(&tess, &checks, Some(request.token)).await.unwrap();
                    let mut transaction = pool.begin().await.unwrap();
                    let clearances = claim.consume(&mut transaction).await.unwrap();
                    assert_eq!(clearances[1].quota().unwrap().remaining, 0);
                    if commits {
                        transaction.commit().await.unwrap();
                    } else {
                        transaction.rollback().await.unwrap();
                    }
                }
                bank.claim_all(&tess, &checks, Some(request.token)).await.unwrap_err();
            }

            #[tokio::test]
            $(#[$ignore])?
            async fn a_rollback_spends_nothing_and_a_commit_spends_all() {
                let (_database, store, pool) = open().await;
                let (bank, tess) = (bank(store.clone()), teller());
                let request = approved(&bank, 5).await;
                let before = evidence(&store).await;
                for (commits, written) in [(false, 0), (true, 1)] {
                    let claim = bank.claim(&tess, money::Send, &5, Some(request.token)).await.unwrap();
                    let mut transaction = pool.begin().await.unwrap();
                    let clearance = claim.consume(&mut transaction).await.unwrap();
                    assert_eq!(clearance.request, Some(request.id));
                    assert_eq!(clearance.quota().unwrap().remaining, 1);
                    transaction.execute(PAY).await.unwrap();
                    if commits {
                        transaction.commit().await.unwrap();
                    } else {
                        transaction.rollback().await.unwrap();
                    }
                    let spent = bank.request(&tess, request.id).await.unwrap().consumed_at;
                    assert_eq!(spent.is_some(), commits);
                    assert_eq!(payments(&pool).await, written);
                    assert_eq!(evidence(&store).await, before + written);
                }
                assert!(is_denied(&pay(bank, pool, 5, request.token).await, Reason::Approval));
            }

            #[tokio::test]
            $(#[$ignore])?
            async fn a_refused_claim_leaves_the_transaction_usable_and_the_approval_unspent() {
                let (_database, store, pool) = open().await;
                let (bank, tess) = (bank(store), teller());
                let (first, late) = (approved(&bank, 5).await, approved(&bank, 6).await);
                let twin = bank.claim(&tess, money::Send, &5, Some(first.token)).await.unwrap();
                let over = bank.claim(&tess, money::Send, &6, Some(late.token)).await.unwrap();
                for (amount, token) in [(5, first.token), (7, approved(&bank, 7).await.token)] {
                    bank.resume(&tess, money::Send, &amount, token).await.unwrap();
                }

                let mut transaction = pool.begin().await.unwrap();
                transaction.execute(PAY).await.unwrap();
                assert!(is_denied(&twin.consume(&mut transaction).await, Reason::Approval));
                assert!(is_denied(&over.consume(&mut transaction).await, Reason::Limit));
                transaction.commit().await.unwrap();
                assert_eq!(payments(&pool).await, 1);
                let late = bank.request(&tess, late.id).await.unwrap();
                assert_eq!((late.status, late.consumed_at), (Status::Approved, None));
            }

            #[tokio::test(flavor = "multi_thread")]
            $(#[$ignore])?
            async fn simultaneous_transactions_pay_once() {
                let (_database, store, pool) = open().await;
                let bank = bank(store);
                let token = approved(&bank, 5).await.token;
                let paid = together(16, |_| pay(bank.clone(), pool.clone(), 5, token)).await;
                let refused = paid.iter().filter(|paid| is_denied(paid, Reason::Approval)).count();
                assert_eq!((payments(&pool).await, refused), (1, 15), "{paid:?}");
            }
        }
    };
}

on!(sqlite, SqliteFile, SqliteStore, SqlitePool);
on!(any_sqlite, SqliteFile, SqliteStore, AnyPool);
on!(postgres, PostgresDatabase, PostgresStore, PgPool, #[ignore = "needs PERMDOCK_POSTGRES_URL"]);
on!(any_postgres, PostgresDatabase, PostgresStore, AnyPool, #[ignore = "needs PERMDOCK_POSTGRES_URL"]);
