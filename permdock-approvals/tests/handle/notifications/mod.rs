//! Waiting on a request, and being told about it.

mod events;
mod pools;
mod support;
mod tenants;
mod waiting;
mod webhook;
