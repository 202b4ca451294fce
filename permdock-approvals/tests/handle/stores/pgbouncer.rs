//! Postgres behind a real PgBouncer in transaction mode.
#![cfg(unix)]

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::{Child, Command, Stdio};

use permdock_approvals::PostgresStore;
use permdock_approvals::store::suite;
use permdock_tests::database::PostgresDatabase;
use permdock_tests::stores::until;
use sqlx::postgres::PgConnectOptions;
use tempfile::TempDir;

use crate::stores::bank::*;
use crate::stores::pools::cycle;

struct PgBouncer {
    url: String,
    process: Child,
    _folder: TempDir,
}

impl PgBouncer {
    async fn before(database: &PostgresDatabase, settings: &str) -> Self {
        let (server, folder) =
            (database.url.parse::<PgConnectOptions>().unwrap(), TempDir::new().unwrap());
        let host = server.get_socket().map_or(server.get_host(), |socket| socket.to_str().unwrap());
        let (user, name) = (server.get_username(), server.get_database().unwrap());
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let (config, log) = (folder.path().join("pgbouncer.ini"), folder.path().join("log"));
        let text = format!(
            "[databases]\napp = host={host} port={} user={user} dbname={name}\n[pgbouncer]\n\
            listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
            pool_mode = transaction\nignore_startup_parameters = extra_float_digits\n{settings}\n",
            server.get_port(),
        );
        fs::write(&config, text).unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = Command::new("pgbouncer");
        // It refuses to run as root, and this user can reach the server's socket.
        if fs::metadata(&folder).unwrap().uid() == 0 {
            command.arg("--user=postgres");
        }
        command.arg(config).stdout(Stdio::null()).stderr(fs::File::create(&log).unwrap());
        let process = command.spawn().expect("this test needs `pgbouncer` on the path");
        let bouncer =
            Self { url: format!("postgres://app@127.0.0.1:{port}/app"), process, _folder: folder };
        until("PgBouncer's start", async || {
            fs::read_to_string(&log).unwrap().contains("process up")
        })
        .await;
        bouncer
    }

    async fn store(&self) -> PostgresStore {
        PostgresStore::open(&self.url).await.unwrap()
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL and pgbouncer"]
async fn the_store_keeps_its_contract() {
    let database = PostgresDatabase::create().await;
    let bouncer = PgBouncer::before(&database, "default_pool_size = 5").await;
    suite::check(bouncer.store().await, bouncer.store().await).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL and pgbouncer"]
async fn two_instances_serve_their_callers_however_sessions_are_handed_out() {
    for settings in ["default_pool_size = 1", "default_pool_size = 3\nserver_round_robin = 1"] {
        let database = PostgresDatabase::create().await;
        let bouncer = PgBouncer::before(&database, settings).await;
        let first = bank(bouncer.store().await);
        together(8, |number| cycle(first.clone(), number)).await;
        let banks = [first, bank(bouncer.store().await)];
        together(16, |number| cycle(banks[number % 2].clone(), 8 + number)).await;
        assert_eq!(evidence(&bouncer.store().await).await, 24 * 4);
    }
}
