//! Remembers that a command was last seen pending or refused, which no outage may override.
//!
//! A marker is an empty file, named by digests. A command's markers share a folder, with one for
//! each server and directory: any of them stops it, and a grant removes only its own.

use std::fs::{self, DirBuilder};
use std::io;
use std::path::{Path, PathBuf};
use std::process;

use etcetera::BaseStrategy;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub(super) struct Marker {
    command: String,
    place: String,
}

impl Marker {
    pub(super) fn new(
        argv: &[String],
        resource: Option<&str>,
        server: &str,
        directory: &str,
    ) -> Self {
        Self {
            command: digest(&json!([argv, resource])),
            place: digest(&json!([server, directory])),
        }
    }

    pub(super) fn write(&self) -> io::Result<()> {
        create(&root()?.join(&self.command), &self.place)
    }

    /// Removes this marker. A failure is not reported, since a leftover marker can only block a
    /// command.
    pub(super) fn remove(&self) {
        if let Ok(folder) = root().map(|root| root.join(&self.command)) {
            _ = fs::remove_file(folder.join(&self.place));
            _ = fs::remove_dir(folder);
        }
    }

    /// The folder of this command's markers, if it has any.
    pub(super) fn find(&self) -> io::Result<Option<PathBuf>> {
        // First check that markers can be written here. Otherwise their absence would prove
        // nothing.
        let (root, probe) = (root()?, format!("probe-{}", process::id()));
        create(&root, &probe)?;
        fs::remove_file(root.join(probe))?;
        let folder = root.join(&self.command);
        Ok(folder.try_exists()?.then_some(folder))
    }
}

fn root() -> io::Result<PathBuf> {
    let folders = etcetera::choose_base_strategy().map_err(io::Error::other)?;
    Ok(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("permdock").join("held"))
}

fn create(folder: &Path, name: &str) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    // The folder is private, because another user could test guesses at a password in the command
    // against a marker's name.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    fs::write(folder.join(name), [])
}

fn digest(value: &Value) -> String {
    Sha256::digest(value.to_string()).iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}
