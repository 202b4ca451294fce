//! Postgres stops under running servers, and comes back.

use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::Instant;
use std::{env, fs, io};

use payouts::Db;
use permdock_approvals::{Happening, PostgresStore};
use permdock_tests::Framework;
use tempfile::TempDir;
use tokio::task::JoinSet;

use crate::app::{Chain, paid, refund, serve};

/// Postgres refuses to run as root.
const NOBODY: u32 = 65_534;

/// On TCP, where sqlx retries a refused connection. A missing Unix socket would fail at once.
struct Cluster {
    programs: PathBuf,
    folder: TempDir,
    port: u16,
    is_root: bool,
}

impl Cluster {
    fn create() -> Self {
        let programs = env::var_os("PERMDOCK_POSTGRES_BIN")
            .expect("set PERMDOCK_POSTGRES_BIN to the folder that holds initdb and pg_ctl");
        let folder = TempDir::new().unwrap();
        let is_root = fs::metadata(&folder).unwrap().uid() == 0;
        if is_root {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        // Below the ports that the system hands out, so that no other test gets it during the stop.
        let port = (0..100)
            .map(|_| fastrand::u16(20_000..30_000))
            .find(|&port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
            .expect("no free port");
        let cluster = Self { programs: programs.into(), folder, port, is_root };
        cluster
            .must("initdb", &["--username=postgres", "--auth=trust", "--no-sync", "--no-locale"]);
        cluster
    }

    fn url(&self) -> String {
        format!("postgres://postgres@127.0.0.1:{}/postgres", self.port)
    }

    fn start(&self) {
        let options = format!("-h 127.0.0.1 -p {} -k ''", self.port);
        self.must("pg_ctl", &["start", "--wait", "--log=log", "-o", &options]);
    }

    /// Without a checkpoint, as in a crash.
    fn stop(&self) {
        self.must("pg_ctl", &["stop", "--wait", "--mode=immediate"]);
    }

    fn must(&self, program: &str, arguments: &[&str]) {
        let output = self.run(program, arguments).unwrap();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    }

    fn run(&self, program: &str, arguments: &[&str]) -> io::Result<Output> {
        let mut command = Command::new(self.programs.join(program));
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        let data = self.folder.path().join("data");
        command.args(arguments).env("PGDATA", data).current_dir(&self.folder).output()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        _ = self.run("pg_ctl", &["stop", "--wait", "--mode=immediate"]);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs PERMDOCK_POSTGRES_BIN"]
async fn calls_get_503_and_then_recover() {
    let cluster = Cluster::create();
    cluster.start();
    let (url, mut instances) = (cluster.url(), Vec::new());
    for framework in [Framework::Axum, Framework::Actix] {
        // With the default deadline, since that is what an app's callers would wait for.
        let (db, builder) = Db::open(&url).await.unwrap();
        let server = serve(framework, db, builder.build().unwrap());
        let to =
            ["approved", "new", "pending"].map(|state| format!("{}-{state}", framework.name()));
        let approved = server.approved(refund(&server, &to[0]), &["bob"]).await;
        let pending = refund(&server, &to[2]).await.ask();
        instances.push((framework, server, to, approved, pending));
    }

    cluster.stop();
    let mut failing = JoinSet::new();
    for (framework, server, to, approved, pending) in &instances {
        for (name, call) in [
            ("resume", refund(server, &to[0]).resuming(approved)),
            ("ask", refund(server, &to[1])),
            ("approve", server.approve(pending).by("bob")),
            ("read a request", server.request(pending).by("alice")),
            ("load a row", server.get("/payouts/1").by("alice")),
            ("the app's own query", server.get("/payouts").by("alice")),
        ] {
            let (framework, sent) = (framework.name(), Instant::now());
            failing.spawn(async move {
                call.await.expect(503);
                format!("{framework}, {name}: 503 after {:.2?}", sent.elapsed())
            });
        }
    }
    for (_, server, ..) in &instances {
        server.get("/health").await.expect(200);
    }
    println!("{}", failing.join_all().await.join("\n"));
    for (_, server, ..) in &instances {
        server.get("/health").await.expect(200);
    }

    cluster.start();
    assert_eq!(paid(&url).await, [""; 0]);
    for (_, server, to, approved, pending) in &instances {
        assert_eq!(server.request(pending).by("alice").await.expect(200).json["status"], "pending");
        server.approve(pending).by("bob").await.expect(200);
        let new = server.approved(refund(server, &to[1]), &["bob"]).await;
        for (to, ask) in to.iter().zip([approved, &new, pending]) {
            refund(server, to).resuming(ask).await.expect(201);
            refund(server, to).resuming(ask).await.not_resumed("approval-consumed");
        }
        server.get("/payouts").by("alice").await.expect(200);
    }
    assert_eq!(paid(&url).await.len(), 6);
    let chain = Chain::verified(&PostgresStore::open(&url).await.unwrap()).await;
    assert_eq!(chain.requests(Happening::Resumed).len(), 6);
}
