//! Postgres behind a proxy whose open connections go silent, as they do in a failover.

use std::time::Duration;

use permdock_approvals::{PermDock, PostgresStore, Refusal};
use permdock_tests::Clock;
use permdock_tests::database::PostgresDatabase;
use sqlx::PgPool;
use sqlx::postgres::PgConnectOptions;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use crate::stores::bank::*;
use crate::stores::pools::cycle;

const DEADLINE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
enum Cut {
    /// Every connection that is open goes silent.
    Now,
    /// The next connection to send a `COMMIT` goes silent before it.
    AtCommit,
}

/// A silenced connection passes nothing on, not even that its client has closed it.
async fn relay(
    mut client: TcpStream,
    mut server: impl AsyncRead + AsyncWrite + Unpin,
    orders: watch::Sender<Cut>,
) -> std::io::Result<()> {
    let (mut cuts, mut up, mut down) = (orders.subscribe(), [0; 8_192], [0; 8_192]);
    loop {
        tokio::select! {
            _ = cuts.changed() => if *cuts.borrow() == Cut::Now { break },
            read = client.read(&mut up) => {
                let sent = &up[..read?];
                // This sets the order back without waking anyone.
                let mut is_cut = false;
                orders.send_if_modified(|cut| {
                    is_cut = *cut == Cut::AtCommit && sent.ends_with(b"COMMIT\0");
                    *cut = if is_cut { Cut::Now } else { *cut };
                    false
                });
                match sent {
                    _ if is_cut => break,
                    [] => return Ok(()),
                    _ => server.write_all(sent).await?,
                }
            }
            read = server.read(&mut down) => match &down[..read?] {
                [] => return Ok(()),
                answered => client.write_all(answered).await?,
            },
        }
    }
    std::future::pending().await
}

async fn behind_a_proxy(database: &PostgresDatabase) -> (Bank, watch::Sender<Cut>) {
    let direct: PgConnectOptions = database.url.parse().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let proxied = PgConnectOptions::new_without_pgpass()
        .host("127.0.0.1")
        .port(listener.local_addr().unwrap().port());
    let proxied = proxied.username(direct.get_username()).database(direct.get_database().unwrap());
    let orders = watch::Sender::new(Cut::Now);
    let heard = orders.clone();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            client.set_nodelay(true).unwrap();
            match direct.get_socket() {
                #[cfg(unix)]
                Some(folder) => {
                    let socket = folder.join(format!(".s.PGSQL.{}", direct.get_port()));
                    let server = tokio::net::UnixStream::connect(socket).await.unwrap();
                    tokio::spawn(relay(client, server, heard.clone()))
                }
                _ => {
                    let server = TcpStream::connect((direct.get_host(), direct.get_port())).await;
                    tokio::spawn(relay(client, server.unwrap(), heard.clone()))
                }
            };
        }
    });
    let store = PostgresStore::new(PgPool::connect_lazy_with(proxied)).await.unwrap();
    let builder = PermDock::builder().store(store).deadline(DEADLINE);
    (builder.clock(Clock::default().reader()).build().unwrap(), orders)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn under_load_no_caller_meets_more_than_three_deadlines() {
    let database = PostgresDatabase::create().await;
    let (bank, orders) = behind_a_proxy(&database).await;
    together(12, |number| cycle(bank.clone(), number)).await;
    let callers = together(12, |number| {
        let (bank, orders) = (bank.clone(), orders.clone());
        async move {
            let (teller, mut outages) =
                (person(&format!("caller {number}"), "acme", Role::Teller), 0);
            for amount in 0..20 {
                if (number, amount) == (0, 5) {
                    orders.send_replace(Cut::Now);
                }
                let enforced = bank.enforce(&teller, money::Send, &amount).await;
                outages += usize::from(matches!(enforced, Err(Refusal::Unavailable(_))));
            }
            outages
        }
    });
    let outages = callers.await;
    assert!((1..=3).contains(outages.iter().max().unwrap()), "{outages:?}");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn a_resume_that_is_cut_off_frees_its_locks_and_spends_nothing() {
    let database = PostgresDatabase::create().await;
    let ((cut_off, orders), direct) =
        (behind_a_proxy(&database).await, bank(database.store().await));
    let token = approved(&direct, 5).await.token;
    direct.flush().await;
    orders.send_replace(Cut::AtCommit);
    let resumed = cut_off.resume(&teller(), money::Send, &5, token).await;
    assert!(matches!(resumed, Err(Refusal::Unavailable(_))), "{resumed:?}");
    // The server still sees that connection as open, in a transaction that has locked the request.
    let resumed = direct.resume(&teller(), money::Send, &5, token).await.unwrap();
    assert_eq!(resumed.quota().unwrap().remaining, 1);
    cycle(cut_off, 0).await;
}
