//! Consuming in a transaction of sqlx's `Any` driver, for apps that run on either database.

use sqlx::any::AnyRow;
use sqlx::{Any, AnyConnection};

use super::driver::driver;
use super::{postgres, sqlite};

driver!(Any, AnyConnection, AnyRow, |connection| match connection.backend_name() {
    "PostgreSQL" => &postgres::DIALECT,
    _ => &sqlite::DIALECT,
});
