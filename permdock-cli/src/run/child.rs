//! Finds and starts the program.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::failure::Failure;
use crate::server::TOKEN_VARIABLE;

pub(super) struct Child {
    file: PathBuf,
    /// Never empty.
    argv: Vec<String>,
}

impl Child {
    /// Finds the program before approval is asked for, so that none is spent on a mistyped name.
    pub(super) fn find(command: &[OsString]) -> Result<Self, Failure> {
        let text = |(index, word): (usize, &OsString)| {
            let not_unicode = || Failure::NotUnicode(format!("word {} of the command", index + 1));
            word.to_str().map(str::to_owned).ok_or_else(not_unicode)
        };
        let argv = command.iter().enumerate().map(text).collect::<Result<Vec<_>, _>>()?;
        let program = argv.first().map_or("", String::as_str);
        let file = which::which(program).map_err(|_| {
            let source = if program.contains(path::is_separator) && Path::new(program).exists() {
                io::Error::new(ErrorKind::PermissionDenied, "it is not an executable file")
            } else {
                io::Error::new(ErrorKind::NotFound, "there is no such program")
            };
            Failure::Program { program: program.to_owned(), source }
        })?;
        Ok(Self { file, argv })
    }

    pub(super) fn argv(&self) -> &[String] {
        &self.argv
    }

    /// Returns only if the program could not start.
    pub(super) fn replace_this_process(self) -> Failure {
        let mut argv = self.argv.into_iter();
        let program = argv.next().unwrap_or_default();
        let mut command = Command::new(self.file);
        command.args(argv).env_remove(TOKEN_VARIABLE);
        let source = exec(&mut command, &program);
        Failure::Program { program, source }
    }
}

/// The program takes over this process, so signals and the exit status need no relay.
#[cfg(unix)]
fn exec(command: &mut Command, name: &str) -> io::Error {
    use std::os::unix::process::CommandExt;

    command.arg0(name).exec()
}

#[cfg(not(unix))]
fn exec(command: &mut Command, _name: &str) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
