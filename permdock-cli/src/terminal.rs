//! What the person at the terminal sees.

use std::fmt;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::escape::inert;
use crate::failure::Failure;

/// Counts records on standard error, if that is a terminal, and clears itself when dropped.
pub(crate) fn progress() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {human_pos} records in {elapsed}");
    ProgressBar::new_spinner()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
        .with_finish(ProgressFinish::AndClear)
}

/// Counts down on standard error, if that is a terminal, and clears itself when dropped.
pub(crate) fn countdown(until: Instant) -> ProgressBar {
    let left = move |_: &ProgressState, out: &mut dyn fmt::Write| {
        let left = until.saturating_duration_since(Instant::now());
        _ = write!(out, "{}", left.as_millis().div_ceil(1000));
    };
    let style = ProgressStyle::with_template("{spinner} waiting for a verdict, {left} s left");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner()).with_key("left", left);
    let bar = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// Prints for a reader that may stop early, as `head` does.
pub(crate) fn show(text: &str) -> Result<(), Failure> {
    match print(text) {
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Unlike `print!`, this does not panic on a closed pipe.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(Failure::Output)
}

/// Prints indented JSON as it is serialised, since a report may be too large to hold twice.
pub(crate) fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, value).map_err(|error| Failure::Output(error.into()))?;
    writeln!(out).and_then(|()| out.flush()).map_err(Failure::Output)
}

/// Writes to standard error, without passwords or control characters.
pub(crate) fn tell(message: &str) {
    let mut message = message.trim_end().to_owned();
    // Hide arguments that look like a URL with a password. One typed in the wrong place would be
    // quoted back as an unknown argument or a missing file.
    for argument in std::env::args_os().skip(1) {
        let argument = argument.to_string_lossy();
        let value = argument.strip_prefix("--").and_then(|option| option.split_once('='));
        let value = value.map_or(&*argument, |(_, value)| value);
        if value.contains(':') && value.contains('@') || value.contains("password=") {
            message = message.replace(value, "<hidden>");
        }
    }
    let lines: Vec<_> = message.split('\n').map(inert).collect();
    // There is nowhere left to report this failing.
    _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}
