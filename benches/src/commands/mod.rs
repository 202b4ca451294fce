//! The `permdock` command, each call as a whole process.

pub mod evidence;
pub mod hook;
pub mod review;
pub mod server;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::Result;
use crate::sampling::timed;
use crate::scratch::{self, BENCHES};

/// `PERMDOCK_BINARY`, or else a release build of this checkout.
fn binary() -> Result<PathBuf> {
    if let Some(binary) = std::env::var_os("PERMDOCK_BINARY") {
        return Ok(fs::canonicalize(binary)?);
    }
    let target = scratch::target()?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "-p", "permdock-cli"]);
    cargo.current_dir(Path::new(BENCHES).join("..")).env("CARGO_TARGET_DIR", &target);
    if !cargo.status()?.success() {
        return Err("cargo could not build permdock".into());
    }
    Ok(target.join("release/permdock"))
}

/// An empty folder to work in, which is also the home.
struct Shell {
    binary: PathBuf,
    directory: PathBuf,
}

impl Shell {
    fn new(name: &str) -> Result<Self> {
        Ok(Self { binary: binary()?, directory: scratch::empty_directory(name)? })
    }

    /// The time that the command took to succeed, and what it printed.
    fn run(&self, line: &str, variables: &[(&str, &str)]) -> Result<(Duration, String)> {
        let mut command = Command::new(&self.binary);
        command.args(line.split(' ')).current_dir(&self.directory).env_clear();
        command.env("HOME", &self.directory).env("PATH", "/usr/bin:/bin");
        let (time, output) = timed(|| command.envs(variables.iter().copied()).output());
        let output = output?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(format!("`permdock {line}` failed: {said}").into());
        }
        Ok((time, String::from_utf8(output.stdout)?))
    }
}
