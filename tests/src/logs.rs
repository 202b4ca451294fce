//! The log of the whole test process, since servers log from threads of their own.

use std::io::{self, Write};
use std::sync::Mutex;

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct Sink;

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Starts capturing, unless an earlier case has.
pub fn capture() {
    _ = tracing_subscriber::fmt().with_ansi(false).with_writer(|| Sink).try_init();
}

/// Cases run side by side, so look for text that only yours produces.
pub fn lines_with(text: &str) -> Vec<String> {
    let log = String::from_utf8_lossy(&LOG.lock().unwrap()).into_owned();
    log.lines().filter(|line| line.contains(text)).map(str::to_owned).collect()
}
