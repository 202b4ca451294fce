//! Reads the files of settings that people write by hand.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::failure::Failure;

const MAX_BYTES: u64 = 1 << 20;

/// Parses the file's text, and names the file in any error.
pub(crate) fn read<T, E: Display>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, Failure> {
    let unreadable = |source| Failure::File { path: path.to_owned(), source };
    let invalid = |cause: &str| Failure::Settings { path: path.to_owned(), cause: cause.into() };
    // Opening a pipe could outlast a hook's timeout, which would let the call through.
    if !fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err(invalid("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(invalid("it is larger than 1 MiB"));
    }
    let text = str::from_utf8(&bytes).map_err(|_| invalid("save it as UTF-8"))?;
    parse(text.trim_start_matches('\u{feff}')).map_err(|cause| invalid(&cause.to_string()))
}
