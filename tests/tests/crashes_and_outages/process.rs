//! The example in a process of its own: this test binary, run again.

use std::io::{self, BufRead, BufReader};
use std::process::{self, Child, Command, Stdio};
use std::{env, thread};

use payouts::Db;
use permdock_tests::Framework;

use crate::app::serve;
use crate::receiver::audited;

const DATABASE: &str = "PERMDOCK_SURVIVAL_DATABASE";
const FRAMEWORK: &str = "PERMDOCK_SURVIVAL_FRAMEWORK";
const WEBHOOK: &str = "PERMDOCK_SURVIVAL_WEBHOOK";
const READY: &str = "serving at ";

/// Killed when it is dropped.
pub struct Process {
    child: Child,
    pub origin: String,
}

impl Process {
    /// Runs the test named `entry`, which must begin with [`serve_if_spawned`].
    pub fn spawn(entry: &str, framework: Framework, url: &str, webhook: &str) -> Self {
        let child = Command::new(env::current_exe().unwrap())
            .args([entry, "--exact", "--nocapture"])
            .envs([(DATABASE, url), (FRAMEWORK, framework.name()), (WEBHOOK, webhook)])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut process = Self { child: child.unwrap(), origin: String::new() };
        process.origin = BufReader::new(process.child.stdout.as_mut().unwrap())
            .lines()
            .find_map(|line| Some(line.unwrap().split_once(READY)?.1.to_owned()))
            .expect("the server did not start");
        process
    }

    /// Sends `SIGKILL`, and waits for the end.
    pub fn kill(mut self) {
        assert_eq!(self.child.try_wait().unwrap(), None, "the server ended by itself");
        self.child.kill().unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// In a process that [`Process::spawn`] started, serves and never returns.
pub async fn serve_if_spawned() {
    let Ok(url) = env::var(DATABASE) else { return };
    // The pipe closes however the parent ends, so no server is left behind.
    thread::spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(1);
    });
    let is_axum = env::var(FRAMEWORK).unwrap() == Framework::Axum.name();
    let (db, builder) = Db::open(&url).await.unwrap();
    let permdock = audited(builder, &env::var(WEBHOOK).unwrap()).build().unwrap();
    let server = serve(if is_axum { Framework::Axum } else { Framework::Actix }, db, permdock);
    println!("{READY}{}", server.origin());
    std::future::pending().await
}
