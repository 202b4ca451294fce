//! What the person at the terminal sees.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::failure::Failure;

/// Counts records on standard error, if that is a terminal, and clears itself when dropped.
pub(crate) fn progress() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {human_pos} records in {elapsed}");
    ProgressBar::new_spinner()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
        .with_finish(ProgressFinish::AndClear)
}

/// Unlike `print!`, this does not panic on a closed pipe.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(Failure::Output)
}

/// Writes to standard error, without passwords or control characters.
pub(crate) fn tell(message: &str) {
    let mut message = message.trim_end().to_owned();
    // A URL typed in the wrong place comes back as an unknown argument or a missing file.
    for argument in std::env::args_os().skip(1) {
        let argument = argument.to_string_lossy();
        let value = argument.strip_prefix("--").and_then(|option| option.split_once('='));
        let value = value.map_or(&*argument, |(_, value)| value);
        if value.contains(':') && value.contains('@') || value.contains("password=") {
            message = message.replace(value, "<hidden>");
        }
    }
    let mut text = String::new();
    for character in message.chars() {
        if character.is_control() && character != '\n' {
            text.extend(character.escape_debug());
        } else {
            text.push(character);
        }
    }
    // There is nowhere left to report this failing.
    _ = writeln!(io::stderr(), "{text}");
}
