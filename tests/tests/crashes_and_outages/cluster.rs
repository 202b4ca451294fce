//! A Postgres of the test's own, which it may stop and freeze.

use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::{env, fs, io};

use tempfile::TempDir;

/// Postgres refuses to run as root.
const NOBODY: u32 = 65_534;

/// On TCP, where sqlx retries a refused connection. A missing Unix socket would fail at once.
pub struct Cluster {
    programs: PathBuf,
    folder: TempDir,
    port: u16,
    is_root: bool,
}

impl Cluster {
    pub fn create() -> Self {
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

    pub fn url(&self) -> String {
        format!("postgres://postgres@127.0.0.1:{}/postgres", self.port)
    }

    pub fn start(&self) {
        let options = format!("-h 127.0.0.1 -p {} -k ''", self.port);
        self.must("pg_ctl", &["start", "--wait", "--log=log", "-o", &options]);
    }

    /// Without a checkpoint, as in a crash.
    pub fn stop(&self) {
        self.must("pg_ctl", &["stop", "--wait", "--mode=immediate"]);
    }

    /// Connections stay open and nothing answers, as when a network or a disk stalls.
    pub fn freeze(&self) {
        assert!(self.signal("-STOP").unwrap(), "could not freeze Postgres");
    }

    pub fn thaw(&self) {
        assert!(self.signal("-CONT").unwrap(), "could not thaw Postgres");
    }

    /// Each of the server's children leads its own process group, so each is signalled by its id.
    fn signal(&self, signal: &str) -> io::Result<bool> {
        let lock_file = fs::read_to_string(self.folder.path().join("data/postmaster.pid"))?;
        let server = lock_file.lines().next().unwrap_or_default();
        let sent = Command::new("kill").args([signal, server]).status()?;
        let sent_on = Command::new("pkill").args([signal, "-P", server]).status()?;
        Ok(sent.success() && sent_on.success())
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
        _ = self.signal("-CONT");
        _ = self.run("pg_ctl", &["stop", "--wait", "--mode=immediate"]);
    }
}
