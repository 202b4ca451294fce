//! The users that callers can ask about.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::policy::User;

/// Users by their AuthZEN subject id. Clones share them.
#[derive(Clone, Debug)]
pub struct Directory(Arc<HashMap<String, User>>);

/// Why a file cannot serve as the directory.
#[derive(Debug, thiserror::Error)]
pub enum DirectoryError {
    /// It is missing, or not UTF-8 text.
    #[error("cannot read the DIRECTORY file {0:?}: {1}")]
    Unreadable(PathBuf, std::io::Error),
    /// It holds something else.
    #[error(
        r#"the DIRECTORY file {0:?} must look like {{"<subject id>": {{"email": "…", "roles": ["…"]}}}}: {1}"#
    )]
    Malformed(PathBuf, serde_json::Error),
}

impl Directory {
    /// Four made-up users, one for each role.
    pub fn sample() -> Result<Self, DirectoryError> {
        Self::parse(Path::new("sample-users.json"), include_str!("sample-users.json"))
    }

    /// The users in a JSON file.
    pub fn read(path: &Path) -> Result<Self, DirectoryError> {
        match std::fs::read_to_string(path) {
            Ok(text) => Self::parse(path, &text),
            Err(error) => Err(DirectoryError::Unreadable(path.to_owned(), error)),
        }
    }

    fn parse(path: &Path, text: &str) -> Result<Self, DirectoryError> {
        match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
            Ok(users) => Ok(Self(Arc::new(users))),
            Err(error) => Err(DirectoryError::Malformed(path.to_owned(), error)),
        }
    }

    pub(crate) fn user(&self, id: &str) -> Option<User> {
        self.0.get(id).cloned()
    }
}
