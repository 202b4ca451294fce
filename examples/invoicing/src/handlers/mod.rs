//! What each route does once it may.

pub mod accounts;
pub mod error;
pub mod invoices;
pub mod reports;
pub mod service;
pub mod settings;
