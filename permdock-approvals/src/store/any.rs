//! Consuming in a transaction of sqlx's `Any` driver, for apps that run on either database.

use super::chain::Link;
use super::contract::{Record, StoreError, Transaction, Write, Written};
use super::sql::{tenant_of, writes};
use super::statements::Dialect;
use super::{postgres, sqlite};

writes!(sqlx::Any, |connection| match connection.backend_name() {
    "PostgreSQL" => &postgres::DIALECT,
    _ => &sqlite::DIALECT,
});
