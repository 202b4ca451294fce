//! Consuming in a transaction of sqlx's `Any` driver, for apps that run on either database.

use super::contract::{Cap, Put, Record, StoreError, Transaction, Write, Written};
use super::postgres::{COMMIT_DURABLY, requests_using};
use super::sql::{tenant_column, tenant_of, writes};
use crate::evidence::{Head, Link};

writes!(sqlx::Any, |connection| (connection.backend_name() == "PostgreSQL")
    .then_some(COMMIT_DURABLY));
