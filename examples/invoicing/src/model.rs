//! The rows, and what callers send.

use permdock_axum::Upload;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone)]
pub struct User {
    pub id: String,
    pub issuer: String,
    /// The organisation that this request is for.
    pub org: String,
}

#[derive(Deserialize)]
pub struct InOrg {
    pub org: String,
}

/// Its slug is unique only within its organisation.
pub struct Project {
    pub org: String,
    pub slug: String,
}

/// Each project numbers its invoices from 1.
#[derive(Serialize, ToSchema)]
pub struct Invoice {
    pub org: String,
    pub project: String,
    pub number: i64,
    pub supplier: String,
    pub amount: i64,
    /// `open`, `paid` or `void`.
    pub status: String,
    pub author: String,
    pub revision: i64,
}

#[derive(PartialEq, Deserialize, ToSchema)]
pub struct InvoiceKey {
    pub project: String,
    pub number: i64,
}

pub struct Account {
    pub org: String,
    pub name: String,
    pub is_closed: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewInvoice {
    pub supplier: String,
    pub amount: u32,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Attachment {
    #[schema(value_type = String, format = Binary)]
    pub file: Upload,
}

#[derive(Deserialize, ToSchema)]
pub struct Selection {
    pub invoices: Vec<InvoiceKey>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Transfer {
    pub to: String,
    pub amount: u32,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RoleDefinition {
    pub name: String,
    pub permissions: Vec<String>,
}

/// Payments over this amount also need someone with the organisation's own role.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct PaymentRule {
    pub over: u32,
    pub role: String,
}
