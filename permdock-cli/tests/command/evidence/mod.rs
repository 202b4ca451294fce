//! The `permdock` binary, on evidence that the public handle wrote.
//!
//! The Postgres tests are ignored by default. They need `PERMDOCK_POSTGRES_URL` to name a server
//! on which they may create and drop databases.

mod adoption;
mod bank;
mod export;
mod formats;
mod postgres;
mod receipts;
mod verify;
