//! Entries reach their chain by themselves, and an export misses none on the way.

use permdock_approvals::evidence::{self, Baseline, Flaw, Totals, VerifyError};
use permdock_approvals::store::Store;
use permdock_tests::run_case;
use permdock_tests::stores::{export, key, until};

use crate::journal::site::{Site, ask};
use crate::stores::bank::*;

on_every_site!(racing_instances_seal_everything_once_while_exports_hold_it_all);

fn totals(export: &[u8], baseline: &mut Baseline) -> Result<Totals, VerifyError> {
    let verified = evidence::verify_since(export, Some(&key('A').public_key()), baseline, |_| {});
    verified.map(|verified| verified.totals)
}

async fn racing_instances_seal_everything_once_while_exports_hold_it_all(site: Site) {
    let start = async || site.instance().await.signing_key(key('A')).build().unwrap();
    let (banks, store) = ([start().await, start().await], site.store().await);
    let mut baseline = Baseline::default();
    for round in 1..=5 {
        approved(&banks[round % 2], round as u64).await;
        let (exported, ..) = tokio::join!(export(&*store), banks[0].flush(), banks[1].flush());
        let found = totals(&exported, &mut baseline).unwrap();
        assert_eq!(found.records + found.unsealed, 3 * round as u64);
    }
    ask(&banks[0], 99).await;
    until("the sealing", async || store.backlog().await.unwrap().unsealed == 0).await;
    let found = totals(&export(&*store).await, &mut baseline).unwrap();
    assert_eq!((found.records, found.unsealed), (16, 0));
}

/// An instance that writes, and dies before it can seal.
async fn write_and_die(site: &Site, amount: u64) {
    let builder = site.instance().await.signing_key(key('A'));
    let run = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let bank = runtime.block_on(async { builder.build().unwrap() });
        runtime.block_on(approved(&bank, amount));
    };
    tokio::task::spawn_blocking(run).await.unwrap();
}

#[test]
fn an_export_counts_what_is_unsealed_and_a_later_one_must_not_lack_it() {
    run_case(async {
        let site = Site::on_sqlite().await;
        let (store, mut baseline) = (site.store().await, Baseline::default());
        site.execute("CREATE TRIGGER slow BEFORE INSERT ON permdock_chains BEGIN SELECT RAISE(FAIL, 'not yet'); END").await;
        write_and_die(&site, 5).await;
        let found = totals(&export(&*store).await, &mut baseline).unwrap();
        assert_eq!((found.chains, found.records, found.unsealed), (1, 0, 3));

        site.execute("DELETE FROM permdock_journal WHERE entry LIKE '%approval.approved%'").await;
        let later = export(&*store).await;
        totals(&later, &mut Baseline::default()).unwrap();
        let lost = totals(&later, &mut baseline);
        assert!(
            matches!(lost, Err(VerifyError::Record { flaw: Flaw::LostUnsealed, .. })),
            "{lost:?}"
        );
    });
}

#[test]
fn a_tenant_whose_writes_fail_stops_no_other_tenants_sweep_or_sealing() {
    run_case(async {
        let site = Site::on_sqlite().await;
        let (bank, store) = (site.instance().await.build().unwrap(), site.store().await);
        let fail = |name, table| {
            format!(
                r#"CREATE TRIGGER {name} BEFORE INSERT ON permdock_{table} WHEN new.tenant = '"acme"'
                BEGIN SELECT RAISE(FAIL, 'acme is damaged'); END"#
            )
        };
        site.execute(fail("unsealable", "evidence")).await;
        for tenant in ["acme", "globex"] {
            asked(bank.enforce(&person("tess", tenant, Role::Teller), money::Send, &5).await);
        }
        site.execute(fail("unwritable", "journal")).await;
        site.clock.advance("24h");
        assert!(bank.sweep().await.unwrap_err().to_string().contains("acme is damaged"));
        bank.flush().await;
        until("the sealing", async || links(&*store, "globex").await == 2).await;
        assert_eq!(links(&*store, "acme").await, 0);
    });
}

async fn links(store: &dyn Store, tenant: &str) -> usize {
    store.links(Some(tenant), 0, 99).await.unwrap().len()
}
