//! The stores, on real databases.
//!
//! The Postgres tests are ignored by default. They need `PERMDOCK_POSTGRES_URL` to name a server
//! on which they may create and drop databases. One needs `pgbouncer` on the path.

pub mod bank;
mod contract;
mod failover;
mod instances;
mod locks;
mod migrations;
mod pgbouncer;
mod pools;
mod sea_orm_transactions;
mod transactions;
mod voiding;
mod waiting;
mod wrapped;
