//! The payouts examples when things break: two instances race, the server is killed, Postgres
//! stops or freezes, the disk fills.
//!
//! The tests that need Postgres are ignored by default. To run them, pass `--include-ignored` and set
//!
//! - `PERMDOCK_POSTGRES_URL` to a server on which they may create databases, and
//! - `PERMDOCK_POSTGRES_BIN` to the folder that holds `initdb` and `pg_ctl`.
//!
//! `PERMDOCK_KILLS` (10 by default) and `PERMDOCK_SEED` steer the kills. `--nocapture` shows figures.

mod app;
#[cfg(unix)]
mod cluster;
mod full_file;
#[cfg(unix)]
mod in_flight;
mod instances;
mod kills;
mod load;
#[cfg(unix)]
mod outage;
mod process;
mod receiver;
