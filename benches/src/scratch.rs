//! Generated crates. They live under `target`, so that no ordinary build or lint pays for them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;

pub const BENCHES: &str = env!("CARGO_MANIFEST_DIR");

pub fn directory(name: &str) -> Result<PathBuf> {
    let directory = target()?.join("scratch").join(name);
    fs::create_dir_all(&directory)?;
    Ok(directory)
}

pub fn empty_directory(name: &str) -> Result<PathBuf> {
    fs::remove_dir_all(directory(name)?)?;
    directory(name)
}

/// The folder that this program was built in.
pub fn target() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.ancestors().nth(2).ok_or("not in a target folder")?.to_owned())
}

/// The manifest line for this checkout's `permdock-core`.
pub fn permdock_core() -> String {
    format!("permdock-core = {{ path = {:?} }}\n", format!("{BENCHES}/../permdock-core"))
}

pub struct Crate {
    root: PathBuf,
    target: PathBuf,
}

impl Crate {
    /// Crates that name the same `target` share their built dependencies.
    pub fn new(name: &str, target: &str, dependencies: &str) -> Result<Self> {
        let root = directory(name)?;
        fs::create_dir_all(root.join("src"))?;
        let package = format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n\n[workspace]\n");
        fs::write(root.join("Cargo.toml"), format!("{package}\n[dependencies]\n{dependencies}"))?;
        // Pins the versions that the other sections measure.
        fs::copy(Path::new(BENCHES).join("Cargo.lock"), root.join("Cargo.lock"))?;
        Ok(Self { root, target: directory(target)? })
    }

    /// Also makes cargo build the crate again, even if the text is the same.
    pub fn write(&self, file: &str, source: &str) -> Result {
        Ok(fs::write(self.root.join("src").join(file), source)?)
    }

    /// Runs cargo with no incremental state or compiler cache, and returns what it printed.
    pub fn cargo(&self, arguments: &[&str]) -> Result<String> {
        let output = Command::new(env!("CARGO"))
            .args(arguments)
            .current_dir(&self.root)
            .env("CARGO_TARGET_DIR", &self.target)
            .env("CARGO_INCREMENTAL", "0")
            .env("RUSTC_WRAPPER", "")
            .output()?;
        if !output.status.success() {
            let errors: String =
                String::from_utf8_lossy(&output.stderr).chars().take(4_000).collect();
            return Err(format!("cargo failed in {}:\n{errors}", self.root.display()).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }

    pub fn remove_target(&self) -> Result {
        Ok(fs::remove_dir_all(&self.target)?)
    }
}
