//! Finds the data sets.

use std::path::PathBuf;

use serde::de::DeserializeOwned;

const VARIABLE: &str = "PERMDOCK_CONFORMANCE_DIR";

/// Where a file of a data set is. Missing data fails the test.
pub fn path(set: &str, file: &str) -> PathBuf {
    let root = std::env::var_os(VARIABLE)
        .unwrap_or_else(|| panic!("set {VARIABLE} to the folder that holds `{set}/`"));
    // Cargo runs tests in the package's folder, but people name paths from the workspace's.
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..").join(root);
    let folder = [root.join(set), root.join("data").join(set)]
        .into_iter()
        .find(|folder| folder.is_dir())
        .unwrap_or_else(|| panic!("{} holds neither `{set}/` nor `data/{set}/`", root.display()));
    folder.join(file)
}

/// Reads a JSON file of a data set.
pub fn read<T: DeserializeOwned>(set: &str, file: &str) -> T {
    let path = path(set, file);
    let text = std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    serde_json::from_slice(&text).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
