//! The `permdock` binary, on evidence that the public handle wrote to SQLite.
#![cfg(test)]

mod bank;
mod export;
mod formats;
mod receipts;
mod verify;
