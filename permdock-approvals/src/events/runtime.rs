//! The runtime that notifiers and async sinks run on.

use std::sync::{Mutex, PoisonError};
use std::{future, thread};

use tokio::runtime::{Builder, Handle};

use crate::error::ConfigError;

/// It is shared, and lives until the process ends.
///
/// A connection that a notifier opens stays in the app's pool, and works only while the runtime
/// that opened it is running. So this one must keep running between events, while a notifier
/// blocks, and after the handle is dropped.
pub(crate) fn runtime() -> Result<Handle, ConfigError> {
    static RUNNING: Mutex<Option<Handle>> = Mutex::new(None);
    let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(handle) = &*running {
        return Ok(handle.clone());
    }
    let failed = |error| ConfigError::Wiring(format!("cannot start a thread for events: {error}"));
    let mut builder = Builder::new_current_thread();
    let runtime = builder.thread_name("permdock-notifier").enable_all().build().map_err(failed)?;
    let handle = runtime.handle().clone();
    let drive = move || runtime.block_on(future::pending::<()>());
    thread::Builder::new().name("permdock-notifiers".to_owned()).spawn(drive).map_err(failed)?;
    Ok(running.insert(handle).clone())
}
