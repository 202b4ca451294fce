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

#[derive(Clone, Debug, Serialize, JsonSchema, ToSchema)]
pub struct Payout {
    pub id: i64,
    pub org: String,
    pub author: String,
    pub amount: i64,
    pub payee: String,
    pub frozen: bool,
    pub released: bool,
    /// Rises with every change.
    pub revision: i64,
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

#[derive(Debug, Serialize, JsonSchema, ToSchema)]
pub struct Refund {
    pub id: i64,
    pub amount: i64,
    pub to: String,
}
