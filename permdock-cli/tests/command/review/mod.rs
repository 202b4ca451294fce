//! The catalog, `permdock diff` and `permdock doctor`, on compiled policies.
// The conditions under test are written in roundabout ways on purpose.
#![allow(clippy::int_plus_one, clippy::nonminimal_bool)]

#[macro_use]
mod support;

mod catalog;
mod conditions;
mod doctor;
mod files;
mod routes;
mod rules;
mod soundness;
mod vocabulary;
