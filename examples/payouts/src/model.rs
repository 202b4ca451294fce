//! The app's own types. They need nothing from PermDock.
#![allow(missing_docs, reason = "the fields explain themselves")]

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug)]
pub struct User {
    pub id: String,
    pub org: String,
    pub roles: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, ToSchema, sqlx::FromRow)]
pub struct Payout {
    pub id: i64,
    pub org: String,
    pub author: String,
    pub amount: i64,
    pub payee: String,
    #[sqlx(try_from = "Flag")]
    pub frozen: bool,
    #[sqlx(try_from = "Flag")]
    pub released: bool,
    /// Rises with every change.
    pub revision: i64,
}

/// A boolean column, as both databases can store it.
#[derive(sqlx::Type)]
#[sqlx(transparent)]
struct Flag(i64);

impl From<Flag> for bool {
    fn from(flag: Flag) -> Self {
        flag.0 != 0
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct NewPayout {
    pub amount: i64,
    pub payee: String,
    #[serde(default)]
    pub frozen: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct PayoutChange {
    pub amount: i64,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct NewRefund {
    pub amount: i64,
    pub to: String,
}

#[derive(Debug, Serialize, JsonSchema, ToSchema, sqlx::FromRow)]
pub struct Refund {
    pub id: i64,
    pub amount: i64,
    pub to: String,
}
